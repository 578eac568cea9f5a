import { groupBy } from "../../model/multimap.js";
import type { Confirmation, ConfirmationWrite, Run } from "../../model/run.js";
import { count, instant } from "../terminal/figures.js";
import { bullet, capped, indent, table } from "../terminal/layout.js";
import { bold, dim, green, joined, red, type Text, yellow } from "../terminal/text.js";
import { riskText } from "./plan.js";
import { limitOn, type Screen } from "./screen.js";
import { factsText, valueText } from "./value.js";

/** For each capability, so that one unusual write is never hidden behind a thousand ordinary ones. */
const MOST_WRITES_LISTED = 20;

const CORRECTS = "An earlier call got an error. Approve only if it changed nothing.";

function undoText({ effect, compensation }: ConfirmationWrite): Text {
  if (effect === "irreversible") return bold(red("cannot be undone"));
  return compensation === undefined ? yellow("nothing is set up to undo it") : `can be undone by ${compensation}`;
}

function dryRunText({ dryRun }: ConfirmationWrite, screen: Screen): Text {
  if (dryRun === undefined) return "";
  return [dryRun.ok ? green("passed ") : red("failed "), valueText(dryRun.result, screen)];
}

function writeDetails(write: ConfirmationWrite, screen: Screen): Text[] {
  const evidence = [...new Set(write.evidence.map(({ capabilityId }) => capabilityId))];
  const rows: [string, Text][] = [
    ["does", write.summary ?? ""],
    ["to", write.resources.join(", ")],
    ["with", Object.keys(write.input).length === 0 ? "" : factsText(write.input, screen)],
    ...(write.totals ?? []).map(({ text, binds }): [string, Text] => ["total", binds ? yellow(text) : text]),
    ["based on", evidence.join(", ")],
    ["dry run", dryRunText(write, screen)],
  ];
  return table(rows.filter(([, value]) => value !== "").map(([name, value]) => [dim(name), value]));
}

function writeLine(write: ConfirmationWrite, screen: Screen): Text {
  const dryRun = write.dryRun?.ok === false ? ["dry run ", dryRunText(write, screen)] : "";
  return joined([write.summary ?? "", write.resources.join(", "), factsText(write.input, screen), dryRun]);
}

function writeGroup(writes: readonly ConfirmationWrite[], screen: Screen): Text[] {
  const [first] = writes;
  if (first === undefined) return [];
  const name = bold(first.capabilityId, writes.length === 1 ? "" : ` × ${writes.length}`);
  const details =
    writes.length === 1
      ? writeDetails(first, screen)
      : capped(writes, limitOn(screen, MOST_WRITES_LISTED), (shown) => shown.map((write) => writeLine(write, screen)));
  const binding = writes.length > 1 ? writes.findLast(({ totals }) => totals?.some(({ binds }) => binds)) : undefined;
  const warnings = [
    ...((writes.length > 1 && (binding ?? writes.at(-1))?.totals) || []).map(({ text }) => text),
    writes.some((write) => write.untrusted) ? "Some of its input came from an untrusted source." : "",
    writes.length > 1 && writes.some((write) => write.dryRun?.ok === false) ? "Some of its dry runs failed." : "",
  ];
  const warningLines = warnings.filter((warning) => warning !== "").map((warning) => yellow("! ", warning));
  return [joined([name, riskText(first.risk), undoText(first)]), ...indent([...details, ...warningLines]), ""];
}

export function writesView(writes: readonly ConfirmationWrite[], screen: Screen): Text[] {
  return [...groupBy(writes, (write) => write.capabilityId).values()].flatMap((group) => writeGroup(group, screen));
}

function approversText({ roles }: Confirmation, requester: string): string {
  if (roles.length === 0) return `The requester (${requester}) may approve.`;
  if (roles.length === 1)
    return `Needs approval by a holder of the role ${roles[0]}, other than the requester (${requester}).`;
  return `Needs approval by a different person for each of ${roles.join(", ")}, none of them the requester (${requester}).`;
}

function termsView(run: Run, confirmation: Confirmation, screen: Screen): Text[] {
  const { blastRadius, later, approvals, writes } = confirmation;
  const groups = [...groupBy(writes, (write) => write.capabilityId).values()];
  const isCut = groups.some((group) => group.length > limitOn(screen, MOST_WRITES_LISTED));
  const laterNames = [...new Set(later.map(({ capabilityId }) => capabilityId))].join(", ");
  return [
    `Reaches ${count(blastRadius.records, "record")} in ${count(blastRadius.systems, "system")}.`,
    ...(isCut ? [`List every write with: ${screen.command("show", run.runId, "--all")}`] : []),
    ...(later.length > 0 ? [`Not covered, and asked for later: ${laterNames}.`] : []),
    approversText(confirmation, run.user),
    ...approvals.map(({ user, roles }) =>
      green(`✓ Approved by ${user}`, roles.length > 0 ? ` (${roles.join(", ")})` : ""),
    ),
    dim(`Expires ${instant(confirmation.expiresAt)}.`),
  ];
}

/** What a person is asked to approve, in a frame that sets it apart from the rest. */
export function confirmationView(run: Run, confirmation: Confirmation, screen: Screen): Text[] {
  const { afterUntrusted } = confirmation;
  const changes = (confirmation.changes ?? []).flatMap((change) => bullet(change, screen.width - 4, yellow("~")));
  const errors = (confirmation.corrects ?? []).flatMap(({ runId, error }) =>
    bullet(`Run ${runId}: ${error}`, screen.width - 4, yellow("!")),
  );
  const body = [
    ...(errors.length > 0 ? [bold(yellow(CORRECTS)), ...indent(errors), ""] : []),
    ...(changes.length > 0 ? [bold(yellow("Changed since it was last shown")), ...indent(changes), ""] : []),
    ...(afterUntrusted ? [yellow(`! The agent had read outside text, from ${afterUntrusted.join(", ")}.`), ""] : []),
    ...writesView(confirmation.writes, screen),
    ...termsView(run, confirmation, screen),
  ];
  return [
    "",
    [yellow("╭─ "), bold(`Confirm ${count(confirmation.writes.length, "write")}`)],
    ...["", ...body].map((line) => [yellow("│ "), line]),
    yellow("╰─"),
  ];
}
