import type { FactRefs, ListedWrite, RunEvent, ValueRef } from "../../model/events.js";
import { groupBy } from "../../model/multimap.js";
import type { DecisionRow, Excerpt } from "../../store/decision-rows.js";
import type { Tables } from "../../store/tables.js";
import { lookUp } from "./look-up.js";
import { type RunExcerpt, readEvents, readRuns, readValues } from "./run-excerpts.js";

/** What the journal says of a decision, whichever type of event holds it. A run of an earlier release lacks some. */
export interface Grounds {
  /** All that it was judged on, by their outer names. */
  facts: FactRefs;
  rules: readonly string[];
  /** Those that it had to have. */
  confirmations: readonly string[];
  shown?: ValueRef | undefined;
  totals?: ValueRef | undefined;
  expiresAt?: number;
  /** Of a denial. */
  code?: string;
  message?: ValueRef;
  folded?: number | undefined;
}

/** A decision with the parts of its run that it rests on. The values that `grounds` names have been read. */
export interface RecordedDecision {
  row: DecisionRow;
  run: RunExcerpt;
  grounds: Grounds;
  /** The event that it was judged in. For a long confirmation, only with `wholeEvents`. */
  event: RunEvent | undefined;
  /** If that event is a confirmation: this write. */
  listed: ListedWrite | undefined;
  approvals: readonly RunEvent<"CONFIRMATION_APPROVED">[];
  /** What rejected, cancelled or voided it. */
  ending: RunEvent | undefined;
  /** What it was sent with, if its confirmation could not show all of that. */
  sent: Grounds | undefined;
}

export interface Reading {
  /** Reads a confirmation whole, however many writes it lists. */
  wholeEvents?: boolean | undefined;
  /** The runs of the batch before, whose events need not be read again. */
  earlier?: ReadonlyMap<number, RunExcerpt>;
}

/** Reads the journal behind these rows of one tenant, in a few queries. A row whose run has been removed gives nothing. */
export async function readRecorded(
  tables: Tables,
  tenant: string,
  found: readonly DecisionRow[],
  { wholeEvents, earlier }: Reading = {},
): Promise<RecordedDecision[]> {
  const ids = found.map((row) => row.run);
  const [runs, families] = await Promise.all([readRuns(tables, tenant, ids), familiesOf(tables, found)]);
  const located = families.flatMap(([row, ...copies]) => {
    const run = runs.get(row.run);
    const isRead = wholeEvents === true || row.excerpt === null;
    const answers = copies.map((copy) => copy.answer).sort((a, b) => a - b);
    const positions = [1, isRead ? row.position : 0, row.closed, ...answers].filter((position) => position > 0);
    return run === undefined ? [] : { row, run, isRead, answers, positions };
  });

  const wanted = located.flatMap(({ run, positions }) => positions.map((position) => [run, position] as const));
  for (const [run, position] of wanted) {
    const known = earlier?.get(run.id);
    if (known?.runId === run.runId && known.events.has(position)) run.events.set(position, known.event(position));
  }
  await readEvents(tables, wanted);

  const recorded = located.map(({ row, run, isRead, answers }): RecordedDecision => {
    const event = isRead ? run.event(row.position) : undefined;
    const listed = event?.type === "CONFIRMATION_REQUESTED" ? event.writes[row.slot] : undefined;
    const grounds = event === undefined ? listedGrounds(JSON.parse(row.excerpt ?? "")) : groundsIn(event, listed);
    const judged = listed ?? event;
    const isOther = judged !== undefined && "capabilityId" in judged && judged.capabilityId !== row.capability;
    if (grounds === undefined || isOther || run.created.principal.user !== row.requester) {
      throw run.corrupt(`The index of decisions does not agree with event ${row.position}.`);
    }
    const approvals = answers.map((at) => run.event(at)).filter((answer) => answer.type === "CONFIRMATION_APPROVED");
    const ending = row.decision === "REJECTED" ? run.event(row.closed) : undefined;
    const started = row.decision === "APPROVED" && row.closed > 0 ? groundsIn(run.event(row.closed)) : undefined;
    const sent = started?.shown === undefined || started.shown === grounds.shown ? undefined : started;
    return { row, run, grounds, event, listed, approvals, ending, sent };
  });
  await readValues(
    tables,
    recorded.map(({ run, grounds, sent }) => [run, [...refsIn(grounds), ...(sent === undefined ? [] : refsIn(sent))]]),
  );
  return recorded;
}

function refsIn({ facts, shown, totals, message }: Grounds): (ValueRef | undefined)[] {
  return [...facts.map(([, ref]) => ref), shown, totals, message];
}

/** Each decision's own row, and then the copies of those who answered it. */
async function familiesOf(tables: Tables, found: readonly DecisionRow[]): Promise<[DecisionRow, ...DecisionRow[]][]> {
  const keyOf = ({ run, gate, step, mark }: DecisionRow): (string | number)[] => [run, gate, step, mark];
  const keys = found.filter((row) => row.gate > 0).map(keyOf);
  const rows = await lookUp<DecisionRow>(tables, "decisions", ["run", "gate", "step", "mark"], keys);
  const families = groupBy(rows, (row) => JSON.stringify(keyOf(row)));
  return found.flatMap((row) => {
    const family = row.gate === 0 ? [row] : (families.get(JSON.stringify(keyOf(row))) ?? []);
    const own = family.find((each) => each.approver === "");
    return own === undefined ? [] : [[own, ...family.filter((each) => each !== own)]];
  });
}

function groundsIn(event: RunEvent, listed?: ListedWrite): Grounds | undefined {
  if (event.type === "CONFIRMATION_REQUESTED") return listed && listedGrounds({ ...event, write: listed });
  if (event.type === "STEP_DENIED") {
    const { facts, rules, shown, totals, code, message, folded } = event;
    return { facts, rules, confirmations: [], shown, totals, code, message, folded };
  }
  if (event.type === "PLAN_STEP_STARTED" && event.write !== undefined) {
    const { confirmations, shown, totals } = event.write;
    return { facts: event.facts, rules: event.policies, confirmations, shown, totals };
  }
  if (!("error" in event)) return undefined;
  const { code, message, constraintId } = event.error;
  return { facts: [], rules: constraintId === undefined ? [] : [constraintId], confirmations: [], code, message };
}

function listedGrounds({ confirmations, expiresAt, write }: Excerpt): Grounds {
  const { facts, ruleFacts = [], policies = [], shown, totals } = write;
  return { facts: [...facts, ...ruleFacts], rules: policies, confirmations, shown, totals, expiresAt };
}
