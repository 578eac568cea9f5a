// The record of decisions at scale: a page under each filter, and the export's speed and memory.
// RUMO_BENCH_DECISIONS sets how many there are. RUMO_BENCH_POSTGRES may hold the URL of an empty PostgreSQL database,
// which is left filled.
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { CatalogDefinition, DecisionsOptions, Run } from "../../dist/index.js";
import type { RunEvent } from "../../dist/model/events.js";
import { decisionsAsCsv } from "../../dist/oversight/decisions/csv.js";
import { everyDecision } from "../../dist/oversight/decisions/listing.js";
import { assemble, type OpenRumo, openParts } from "../../dist/rumo.js";
import type { Store, StoredRun } from "../../dist/store/store.js";

const DECISIONS = Number(process.env.RUMO_BENCH_DECISIONS ?? 1_000_000);
const LIST = Math.round(DECISIONS / 10);
const IN_A_RUN = 5;
const SPREAD_MS = 30 * 86_400_000;
const MANAGER = { user: "mia", roles: ["manager"] };

const CATALOG: CatalogDefinition = {
  facts: [{ id: "card", sensitive: true }],
  capabilities: [
    {
      id: "pay",
      effect: "write",
      requires: ["to", "cents", "card"],
      provides: ["paid"],
      summary: "Pay ${facts.cents} to ${facts.to} with ${facts.card}",
      context: { cents: "facts.cents" },
      run: () => true,
    },
  ],
  goals: [{ id: "pay", inputs: ["to", "cents", "card"], achieve: ["paid"] }],
  policies: [
    {
      text: `permit (principal, action, resource);
        @confirm("manager") permit (principal, action, resource) when { context.cents > 100 };
        forbid (principal, action, resource) when { context.cents > 10000 };`,
    },
  ],
};

/** Real runs of each kind. The store is filled with copies of them, under other ids, users and times. */
async function samples(
  { rumo }: OpenRumo,
  store: Store,
): Promise<Record<"allowed" | "denied" | "approved", StoredRun>> {
  const pay = (cents: number): Promise<Run> => rumo.run("pay", { input: { to: "printer", cents, card: "4111-1111" } });
  const newest = async (): Promise<StoredRun> => {
    const runId = (await rumo.decisions({ limit: 1 })).decisions[0]?.runId ?? "";
    return (await store.load({ tenant: "default", runId })) as StoredRun;
  };
  const allowed = await pay(5).then(newest);
  const denied = await pay(50_000).then(newest, newest);
  const { runId, confirmation } = await pay(500);
  await rumo.approve(runId, { ...MANAGER, fingerprint: confirmation?.fingerprint ?? "" });
  return { allowed, denied, approved: await newest() };
}

/** Each decision of the sample becomes this many, as if it were a list. */
function multiplied(event: RunEvent, times: number): RunEvent[] {
  const ofItems = <Own extends { stepId?: string }>(own: Own): Own[] =>
    Array.from({ length: times }, (_, n) => (n === 0 ? own : { ...own, stepId: `i${n}` }));
  if (event.type === "CONFIRMATION_REQUESTED") return [{ ...event, writes: event.writes.flatMap(ofItems) }];
  const isDecision = event.type === "STEP_DENIED" || (event.type === "PLAN_STEP_STARTED" && !event.write?.gate);
  return isDecision ? ofItems(event) : [event];
}

function copy(store: Store, sample: StoredRun, user: string, at: number, times: number): Promise<unknown> {
  const events = sample.events.flatMap(({ position: _p, epoch: _e, hash: _h, ...event }) => {
    const whose = "principal" in event && { principal: { ...event.principal, user } };
    return multiplied({ ...event, at, ...whose } as RunEvent, times);
  });
  return store.append({
    lease: { tenant: "default", runId: randomUUID(), epoch: 1 },
    after: { position: 0, hash: "" },
    create: { user, goalId: "pay", secret: sample.secret ?? "" },
    events,
    values: [...sample.values],
    documents: [],
    summary: sample.summary,
    release: {},
  });
}

async function fill(opened: OpenRumo, store: Store): Promise<void> {
  const { allowed, denied, approved } = await samples(opened, store);
  const began = Date.now() - SPREAD_MS;
  await copy(store, approved, "lister", began, LIST);
  await copy(store, allowed, "rare", began, 1);
  const runs = Math.ceil((DECISIONS - LIST) / IN_A_RUN);
  for (let from = 0; from < runs; from += 1000) {
    const batch = Array.from({ length: Math.min(1000, runs - from) }, (_, offset) => {
      const n = from + offset;
      const sample = n % 10 === 0 ? approved : n % 10 === 1 ? denied : allowed;
      return copy(store, sample, `u${n % 97}`, began + Math.round((n / runs) * SPREAD_MS), IN_A_RUN);
    });
    await Promise.all(batch);
  }
}

async function pageMs({ rumo }: OpenRumo, options: DecisionsOptions): Promise<string> {
  const times: number[] = [];
  let rows = 0;
  for (let n = 0; n < 21; n++) {
    const start = performance.now();
    rows = (await rumo.decisions(options)).decisions.length;
    times.push(performance.now() - start);
  }
  return `${rows} | ${times.sort((a, b) => a - b)[10]?.toFixed(1)}`;
}

function heapMb(): number {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

async function exported({ context }: OpenRumo): Promise<string> {
  const start = performance.now();
  const heaps: number[] = [];
  let lines = -1;
  for await (const piece of decisionsAsCsv(everyDecision(context, {}))) {
    lines += piece.split("\r\n").length - 1;
    if (lines >= ((heaps.length + 1) * DECISIONS) / 20) heaps.push(heapMb());
  }
  const rate = Math.round((lines * 1000) / (performance.now() - start));
  const heap = `${heaps[0]?.toFixed(0)} MB after a twentieth, and at most ${Math.max(...heaps).toFixed(0)} MB`;
  return `The export gave ${lines} rows, ${rate} a second. The heap held ${heap}.`;
}

async function measure(name: string, db: string): Promise<void> {
  const opened = assemble(await openParts({ catalog: CATALOG, db }));
  try {
    await fill(opened, (await opened.context.storage.memory()).store);
    const halfWay = Date.now() - SPREAD_MS / 2;
    const filters: Record<string, DecisionsOptions> = {
      none: {},
      "from a cursor half-way": { cursor: (await opened.rumo.decisions({ until: halfWay })).next },
      "one day, long ago": { since: halfWay - 86_400_000, until: halfWay },
      "a common requester": { requester: "u1" },
      "a rare requester": { requester: "rare" },
      "an approver": { approver: MANAGER.user },
      denials: { decision: "DENIED" },
      "a decision that none has": { decision: "REJECTED" },
      "a capability that none has": { capability: "ship" },
      "a requester and a decision": { requester: "u1", decision: "APPROVED" },
      "an approver and a rare requester": { approver: MANAGER.user, requester: "rare" },
      [`within a list of ${LIST} items`]: { requester: "lister" },
    };
    console.log(`### ${name}, ${DECISIONS} decisions\n\n| Filter | Rows | Median page, ms |\n|---|---:|---:|`);
    for (const [filter, options] of Object.entries(filters))
      console.log(`| ${filter} | ${await pageMs(opened, options)} |`);
    console.log(`\n${await exported(opened)}\n`);
  } finally {
    await opened.rumo.close();
  }
}

const folder = mkdtempSync(join(tmpdir(), "rumo-bench-"));
try {
  await measure("SQLite", join(folder, "rumo.db"));
  if (process.env.RUMO_BENCH_POSTGRES) await measure("PostgreSQL", process.env.RUMO_BENCH_POSTGRES);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
