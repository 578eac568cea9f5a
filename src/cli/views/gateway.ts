import type { Run } from "../../model/run.js";
import { count } from "../terminal/figures.js";
import { bold, green, type Text } from "../terminal/text.js";
import { nextStepsView } from "./next-steps.js";
import type { Screen } from "./screen.js";

/** It goes to a client's log, so it holds none of the call's values. */
export function waitingCallView(run: Run, screen: Screen): Text[] {
  const state = run.confirmation === undefined ? "may or may not have taken effect" : "waits for approval";
  return [
    bold(`A call of ${run.tool} ${state}.`),
    `See it with: ${screen.command("show", run.runId)}`,
    ...nextStepsView(run, screen),
    "",
  ];
}

export function gatewayCreatedView(
  file: string,
  tools: readonly string[],
  mcpServers: object,
  environment: readonly { name: string }[],
): Text[] {
  const toFill = environment.map(({ name }) => name).join(", ");
  return [
    [green("✓ "), `Created ${file}, with ${count(tools.length, "tool")}.`],
    "",
    `Put this in your client's configuration, in place of the server's own entry${toFill && `, and fill in ${toFill}`}:`,
    "",
    ...JSON.stringify({ mcpServers }, null, 2).split("\n"),
  ];
}
