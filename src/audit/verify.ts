import { sha256 } from "../model/digest.js";
import type { DocumentRef } from "../model/events.js";
import type { Pruning } from "../store/pruning.js";
import type { Store } from "../store/store.js";
import { DecisionCheck } from "./check-decisions.js";
import { checkPruned, checkPruning } from "./check-pruned.js";
import { type AuditProblem, checkRun } from "./check-run.js";
import { Checkpoint, parseHead, type SavedHead } from "./checkpoint.js";

const MOST_PROBLEMS = 1000;
const REMEMBERED_DOCUMENTS = 10_000;

export interface AuditReport {
  ok: boolean;
  runs: number;
  events: number;
  /** How many more runs have been pruned. It and `prunings` are absent if there has been no pruning. */
  pruned?: number;
  /** Oldest first, with times in ISO 8601. */
  prunings?: { tenant: string; at: string; by: string; endedBefore: string; runs: number }[];
  /** The first thousand, and then one that counts the rest. */
  problems: AuditProblem[];
}

/** Checks the whole journal, or one tenant's, a few runs at a time. Runs may go on meanwhile. */
export async function auditVerify(
  store: Store,
  options: { tenant?: string; head?: string } = {},
): Promise<AuditReport> {
  const { tenant } = options;
  const saved = options.head === undefined ? undefined : parseHead(options.head, tenant);
  const checkpoint = saved && new Checkpoint(tenant, saved.sequence);
  const problems: AuditProblem[] = [];
  let found = 0;
  const report = (problem: AuditProblem): void => {
    if (++found <= MOST_PROBLEMS) problems.push(problem);
  };

  const documents = new Documents(store);
  for await (const problem of documents.altered(tenant)) report(problem);
  const decisions = new DecisionCheck(store.tables);
  let runs = 0;
  let events = 0;
  let pruned = 0;
  for await (const run of store.journal.runs({ tenant, withValues: true, withPruned: true })) {
    checkpoint?.add(run);
    const place = { tenant: run.summary.tenant, runId: run.summary.runId };
    if (run.pruned !== undefined) {
      pruned += 1;
      for (const problem of checkPruned(run, run.pruned)) report({ ...problem, ...place });
      continue;
    }
    runs += 1;
    events += run.events.length;
    const checked = checkRun(run);
    for (const problem of [...checked.problems, ...(await documents.missing(place.tenant, checked.documents))]) {
      report({ ...problem, ...place });
    }
    if (checked.problems.length === 0) for (const problem of await decisions.add(run)) report(problem);
  }
  for (const problem of await decisions.finish()) report(problem);
  const prunings = await store.journal.prunings(tenant);
  for (const problem of prunings.flatMap(checkPruning)) report(problem);
  for (const pruning of prunings.slice(0, saved?.prunings ?? 0)) checkpoint?.addPruning(pruning);
  const stray = await store.journal.strayEvents(tenant);
  if (stray > 0) report({ code: "RUN_MISSING", message: `Events that belong to no stored run: ${stray}.` });

  if (found > MOST_PROBLEMS) problems.push({ code: "MORE_PROBLEMS", message: `And ${found - MOST_PROBLEMS} more.` });
  if (saved && checkpoint && checkpoint.finish() !== saved.text) problems.unshift(headMismatch(saved, checkpoint));
  const ofPruning = pruned + prunings.length > 0 && { pruned, prunings: prunings.map(viewPruning) };
  return { ok: problems.length === 0, runs, events, ...ofPruning, problems };
}

function viewPruning({ tenant, at, by, endedBefore, runs }: Pruning): NonNullable<AuditReport["prunings"]>[number] {
  return { tenant, at: new Date(at).toJSON(), by, endedBefore: new Date(endedBefore).toJSON(), runs };
}

function headMismatch(saved: SavedHead, now: Checkpoint): AuditProblem {
  let reason = "a run has been rewritten and rehashed, or the head is another journal's";
  if (now.runs < saved.runs) reason = `${saved.runs - now.runs} of its ${saved.runs} runs are gone`;
  else if (now.events < saved.events) reason = `${saved.events - now.events} of its ${saved.events} events are gone`;
  else if (now.prunings < saved.prunings) reason = "the record of a pruning is gone";
  else if (saved.prunings > 0) reason = `the record of a pruning was edited, or ${reason}`;
  return { code: "HEAD_MISMATCH", message: `The journal does not match the saved head: ${reason}.` };
}

class Documents {
  private readonly broken = new Set<string>();
  private readonly present = new Set<string>();

  constructor(private readonly store: Store) {}

  async *altered(onlyTenant: string | undefined): AsyncIterable<AuditProblem> {
    for await (const { tenant, ref, body } of this.store.journal.documents(onlyTenant)) {
      if (sha256(body) === ref) {
        this.remember(`${ref} ${tenant}`);
        continue;
      }
      this.broken.add(`${ref} ${tenant}`);
      yield { code: "DOCUMENT_ALTERED", message: `The document ${ref} does not match its digest.`, tenant };
    }
  }

  async missing(tenant: string, named: ReadonlyMap<DocumentRef, number>): Promise<AuditProblem[]> {
    const problems: AuditProblem[] = [];
    for (const [ref, position] of named) {
      const key = `${ref} ${tenant}`;
      if (this.present.has(key) || this.broken.has(key)) continue;
      if ((await this.store.documents(tenant, [ref])).size > 0) this.remember(key);
      else problems.push({ code: "DOCUMENT_MISSING", message: `The document ${ref} is missing.`, position });
    }
    return problems;
  }

  private remember(key: string): void {
    if (this.present.size >= REMEMBERED_DOCUMENTS) this.present.clear();
    this.present.add(key);
  }
}
