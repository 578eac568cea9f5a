import type { Run } from "../../model/run.js";
import { bold, type Text } from "../terminal/text.js";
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
