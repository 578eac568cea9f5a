import { keyedDigest } from "../model/digest.js";
import type { DocumentRef, RunEvent } from "../model/events.js";
import { hasEnded, type RunStatus, type RunSummary } from "../model/run.js";
import { chainBreaks } from "../store/chain.js";
import type { UncheckedRun } from "../store/journal-reader.js";
import { documentsNamedBy, valuesNamedBy } from "./references.js";

export interface AuditProblem {
  code: string;
  message: string;
  tenant?: string;
  runId?: string;
  position?: number;
}

/** What is wrong with one run, and the documents that it names, each with the first event to do so. */
export function checkRun(run: UncheckedRun): { problems: AuditProblem[]; documents: Map<DocumentRef, number> } {
  const problems: AuditProblem[] = [...chainBreaks(run.summary, run.events, run.head), ...alteredValues(run)];
  const documents = new Map<DocumentRef, number>();
  // Events that are not the ones written would only add noise about what they name.
  if (problems.some((problem) => problem.code.startsWith("EVENT_"))) return { problems, documents };

  const values = new Set(run.values.map((value) => value.ref));
  const events: RunEvent[] = [];
  for (const { body, position } of run.events) {
    try {
      const event: RunEvent = JSON.parse(body);
      for (const ref of documentsNamedBy(event)) documents.set(ref, documents.get(ref) ?? position);
      for (const ref of run.erased ? [] : valuesNamedBy(event)) {
        if (!values.has(ref))
          problems.push({ code: "VALUE_MISSING", message: `The value ${ref} is missing.`, position });
        values.add(ref);
      }
      events.push(event);
    } catch {
      problems.push({ code: "EVENT_ALTERED", message: `Event ${position} is not a valid event.`, position });
    }
  }
  return { problems: [...problems, ...disagreements(run, events)], documents };
}

function alteredValues({ erased, secret, values, summary }: UncheckedRun): AuditProblem[] {
  if (erased) {
    const remains = secret !== undefined || values.length > 0;
    return remains ? [{ code: "RUN_ALTERED", message: "The run is marked as erased, but it still has values." }] : [];
  }
  if (secret === undefined) return [{ code: "VALUE_MISSING", message: "The run's secret is missing." }];
  return values
    .filter(({ tenant, ref, body }) => tenant !== summary.tenant || keyedDigest(secret, body) !== ref)
    .map(({ ref }) => ({ code: "VALUE_ALTERED", message: `The value ${ref} does not match its digest.` }));
}

function disagreements({ summary, erased }: UncheckedRun, events: readonly RunEvent[]): AuditProblem[] {
  const [created] = events;
  if (created?.type !== "RUN_CREATED")
    return [{ code: "RUN_ALTERED", message: "The run does not start with RUN_CREATED." }];
  const status = statusAfter(events);
  const expected: Partial<RunSummary> = {
    tenant: created.principal?.tenant,
    user: created.principal?.user,
    goalId: created.goalId,
    status,
    replans: events.filter((event) => event.type === "PLAN_REPLANNED").length,
    createdAt: new Date(created.at).toJSON(),
    updatedAt: new Date((events.at(-1) ?? created).at).toJSON(),
  };
  const messages = (Object.keys(expected) as (keyof RunSummary)[])
    .filter((field) => summary[field] !== expected[field])
    .map((field) => `The run's row gives ${field} as ${summary[field]}, but its events give ${expected[field]}.`);
  if (erased && !hasEnded(status)) messages.push("The run is marked as erased, but it has not ended.");
  return messages.map((message) => ({ code: "RUN_ALTERED", message }));
}

export function statusAfter(events: readonly RunEvent[]): RunStatus {
  let status: RunStatus = "RUNNING";
  for (const event of events) {
    if (event.type === "RUN_WAITING") status = event.status;
    else if (event.type === "RUN_RESUMED") status = "RUNNING";
    else if (event.type === "PLAN_COMPLETED") status = "COMPLETED";
    else if (event.type === "RUN_FAILED") status = "FAILED";
    else if (event.type === "RUN_CANCELLED") status = "CANCELLED";
  }
  return status;
}
