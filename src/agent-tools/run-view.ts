import type { Handoff, ToolUse } from "../calls/agent-tool.js";
import { amendedIn } from "../calls/amended.js";
import type { RunEvent } from "../model/events.js";
import type { Confirmation, Run } from "../model/run.js";
import { withheldRun } from "../runs/withholding/withheld-views.js";
import type { Secrets } from "../runs/withholding/withholding.js";

const MOST_LISTED = 100;
const CORRECTED =
  "The user corrected these inputs, and this run acts on their values, not on yours. Do not ask for either again unless they tell you to.";

function correctedInputsOf(events: readonly RunEvent[]): string[] {
  const corrected = events.flatMap((event) => (event.type === "INPUT_CORRECTED" ? event.inputs : []));
  return [...new Set(corrected.map(([name]) => name))];
}

/** Without those whose input the user has corrected since. */
function standingAmendments({ amendments }: Run, events: readonly RunEvent[]): Run["amendments"] {
  const isReplaced = events.flatMap((event, index) => {
    if (event.type !== "INPUT_AMENDED") return [];
    const corrected = correctedInputsOf(events.slice(index));
    return event.changes.map(({ field: [fact] }) => corrected.includes(fact));
  });
  if (!isReplaced.includes(true)) return amendments;
  return isReplaced.includes(false) ? amendments?.filter((_, index) => !isReplaced[index]) : undefined;
}

/** A run as an agent may see it, with what to hand to a person if it waits for one. */
export async function runForAgent(found: Run, { context, handoff }: ToolUse): Promise<object> {
  const { run, secrets, events } = await withheldRun(context, found);
  const corrected = correctedInputsOf(events);
  const { runId, goalId, status, health, totals, replans, wakeAt, confirmation } = run;
  const steps = run.steps
    .slice(0, MOST_LISTED)
    .map(({ id, capabilityId, status: stepStatus, error }) => ({ id, capabilityId, status: stepStatus, error }));
  return {
    runId,
    goalId,
    status,
    health,
    steps,
    stepCount: run.steps.length,
    writes: run.writes.slice(0, MOST_LISTED),
    totals,
    replans,
    corrected: corrected.length > 0 ? { inputs: corrected, message: CORRECTED } : undefined,
    amended: amendedIn({ ...run, amendments: standingAmendments(run, events) }),
    wakeAt,
    error: run.error,
    outputs: run.outputs,
    confirmation: confirmation && confirmationForAgent(confirmation, secrets),
    handoff: handoffOf(run, handoff),
    ...(run.pruned && { pruned: true }),
  };
}

function confirmationForAgent(
  { fingerprint, writes, roles, risk, blastRadius, expiresAt, corrects }: Confirmation,
  secrets: Secrets,
): object {
  const listed = writes
    .slice(0, MOST_LISTED)
    .map(({ stepId, capabilityId, effect, summary, resources, input, untrusted }) => {
      const texts = secrets.hidesTexts(stepId) ? {} : { summary, resources, input };
      return { stepId, capabilityId, effect, ...texts, untrusted };
    });
  return { fingerprint, writes: listed, roles, risk, blastRadius, expiresAt, corrects };
}

function handoffOf(run: Run, { command, url }: Handoff): object | undefined {
  const wanted = whatIsWanted(run);
  if (wanted === undefined) return undefined;
  return {
    message: `${wanted.what} You cannot do that: hand this to a person, and call inspect afterwards. Do not start the run again.`,
    url: run.confirmation?.url ?? url?.(run),
    lookFirst: command?.("show", run.runId),
    command: command?.(...wanted.words),
  };
}

function whatIsWanted({
  runId,
  status,
  user,
  confirmation,
  questions,
  reviews,
}: Run): { what: string; words: string[] } | undefined {
  const actingAs = (role?: string): string[] =>
    role === undefined ? ["--user", user] : ["--user", "YOUR_NAME", "--role", role];
  if (confirmation !== undefined) {
    const { roles, openRoles, fingerprint } = confirmation;
    const role = openRoles[0] ?? roles[0];
    const who = role === undefined ? "The user" : `Someone other than the user, with the role "${role}",`;
    return {
      what: `${who} must approve these writes before they are sent.`,
      words: ["approve", runId, "--fingerprint", fingerprint, ...actingAs(role)],
    };
  }
  const question = status === "WAITING_HUMAN" ? questions?.[0] : undefined;
  if (question !== undefined) {
    return {
      what: "A person must answer a question.",
      words: ["answer", runId, "ANSWER", "--fingerprint", question.fingerprint, ...actingAs(question.role)],
    };
  }
  const review = status === "REQUIRES_REVIEW" ? reviews?.[0] : undefined;
  if (review === undefined) return undefined;
  return {
    what: "A person must review this run.",
    words: ["settle", runId, "DECISION", "--fingerprint", review.fingerprint, "--reason", "WHY", ...actingAs()],
  };
}
