import { type ChildProcess, fork } from "node:child_process";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { Refused, type Rumo, type Run } from "../../src/index.js";
import { range } from "../flow/permits.js";
import { open } from "../runs/harness.js";
import { Random } from "../simulation/random.js";
import { describeStores, newFolder, open as openStore } from "../store/databases.js";
import { CAP, type Line, linesOf, type Order, type Payment, payInto, RULES } from "./racing-ledger.js";
import { ADMIN } from "./till.js";

const PAYEES = ["rui", "eva", "ivo", "zoe"];
const REVIEWER = { user: "rita", roles: ["reviewer"], reason: "The ledger says so." };
/** For each life of the four workers. The first comes while there is room, and the second as caps fill. */
const DEATHS: Order["death"][][] = [
  [
    { at: "sent", after: 4 },
    { at: "applied", after: 4 },
    { at: "PLAN_STEP_STARTED", after: 6 },
    { at: "refused", after: 1 },
  ],
  [
    { at: "applied", after: 6 },
    { at: "STEP_DENIED", after: 2 },
    { at: "PLAN_STEP_COMPLETED", after: 7 },
    { at: "PLAN_STEP_INTERRUPTED", after: 2 },
  ],
  [],
];

class Worker {
  readonly answers = new Map<string, string>();
  onAnswer: () => void = () => undefined;
  private rest: (how: string) => void = () => undefined;

  private constructor(private readonly child: ChildProcess) {
    child.on("message", (message: string | { id: string; answer: string }) => {
      if (typeof message === "string") return child.killed || this.rest(message);
      this.answers.set(message.id, message.answer);
      this.onAnswer();
    });
    child.on("close", (code, signal) => this.rest(signal ?? `exit ${code}`));
  }

  static async start(db: string, ledger: string): Promise<Worker> {
    const child = fork(new URL("racing-worker.ts", import.meta.url), [db, ledger], { execArgv: ["--import", "tsx"] });
    const worker = new Worker(child);
    onTestFinished(() => worker.kill());
    expect(await worker.rested()).toBe("ready");
    return worker;
  }

  carryOut(order: Order): Promise<string> {
    this.child.send(order);
    return this.rested();
  }

  kill(): void {
    this.child.kill("SIGKILL");
  }

  private rested(): Promise<string> {
    return new Promise((resolve) => {
      this.rest = resolve;
    });
  }
}

const startFour = (db: string, ledger: string) => Promise.all(range(4).map(() => Worker.start(db, ledger)));
const at = (lines: readonly Line[], stage: Line["stage"]) => lines.filter((line) => line.stage === stage);
const sums = (payments: readonly Payment[]) =>
  PAYEES.map((payee) => payments.reduce((sum, { to, cents }) => (to === payee ? sum + cents : sum), 0));

/** Three payees are asked for far more than the cap, and the fourth for less. */
function drawPayments(): Payment[] {
  const random = new Random(17);
  return range(200).map((index) => ({
    id: `p${index}`,
    to: index % 25 === 0 ? "zoe" : random.pick(["rui", "rui", "eva", "ivo"]),
    cents: random.between(1, 900),
    bounces: index % 9 === 0,
  }));
}

/** Each worker has a quarter of the payments. After a death, it asks again for those that were not answered. */
async function race(db: string, ledger: string, payments: readonly Payment[]) {
  const answers = new Map<string, string>();
  const endings: string[] = [];
  for (const deaths of DEATHS) {
    const lives = (await startFour(db, ledger)).map(async (worker, number) => {
      const own = payments.filter(({ id }, index) => index % 4 === number && !answers.has(id));
      const death = deaths[number];
      // One that its own moment spares is killed from outside, wherever it is.
      worker.onAnswer = () => death && worker.answers.size === 16 && worker.kill();
      endings.push(await worker.carryOut({ tool: "pay", payments: own, death }));
      worker.kill();
      for (const [id, answer] of worker.answers) answers.set(id, answer);
    });
    await Promise.all(lives);
  }
  return { answers, endings };
}

/** The most that each payee had been sent at any moment, less what the bank had refused by then. */
function peaksOf(lines: readonly Line[]): number[] {
  const standing = new Map<string, Line>();
  let peaks = sums([]);
  for (const line of lines) {
    if (line.stage === "refused") standing.delete(line.id);
    else standing.set(line.id, line);
    peaks = sums([...standing.values()]).map((sum, index) => Math.max(sum, peaks[index] ?? 0));
  }
  return peaks;
}

async function usedIn(rumo: Rumo): Promise<number[]> {
  const [{ uses }] = (await rumo.totals()).totals;
  return PAYEES.map((payee) => uses.find(({ by }) => by === payee)?.used ?? 0);
}

async function runsInDoubt(rumo: Rumo): Promise<Run[]> {
  const { runs } = await rumo.runs({ status: "REQUIRES_REVIEW", limit: 200 });
  return Promise.all(runs.map(({ runId }) => rumo.show(runId)));
}

describeStores("four processes", (newDatabase) => {
  it("that race 200 calls and are killed never pass a cap, and leave nothing reserved", async () => {
    const [db, ledger, payments] = [await newDatabase(), join(newFolder(), "ledger"), drawPayments()];
    const { answers, endings } = await race(db, ledger, payments);
    expect(endings).toEqual([...Array(8).fill("SIGKILL"), ...Array(4).fill("done")]);
    expect(answers.size).toBe(200);
    expect(new Set(answers.values())).toContain("IN_DOUBT");
    const denied = payments.filter(({ id }) => answers.get(id) === "DENIED");
    expect(new Set(denied.map(({ to }) => to))).toEqual(new Set(["rui", "eva", "ivo"]));
    // The bank may have refused one whose worker then died unheard. Asked for again, it can meet a full cap.
    const ofDenied = (stage: Line["stage"]) =>
      at(linesOf(ledger), stage).flatMap(({ id }) => (answers.get(id) === "DENIED" ? id : []));
    expect(ofDenied("sent").sort()).toEqual(ofDenied("refused").sort());
    expect(ofDenied("applied")).toEqual([]);

    const rumo = await open(RULES, { db });
    const governed = rumo.governFunction("pay", payInto(ledger, Refused));
    await rumo.recover();
    expect((await rumo.runs({ status: "RUNNING" })).runs).toEqual([]);
    const isApplied = (user: string) => at(linesOf(ledger), "applied").some(({ id }) => id === user);
    const standing = async () => {
      const doubted = new Set((await runsInDoubt(rumo)).map(({ user }) => user));
      return payments.filter(({ id }) => doubted.has(id) || isApplied(id));
    };
    expect(await usedIn(rumo)).toEqual(sums(await standing()));

    // One that never reached the bank is left in doubt. A retry that no longer fits is denied.
    const doubts = await runsInDoubt(rumo);
    const [left, ...others] = doubts.filter(({ user }) => !isApplied(user));
    const applied = doubts.filter(({ user }) => isApplied(user));
    expect([applied.length, others.length]).not.toContain(0);
    for (const { runId } of applied) await rumo.settle(runId, { ...REVIEWER, decision: "applied", result: "paid" });
    for (const { runId } of others) await rumo.settle(runId, { ...REVIEWER, decision: "retry" });
    expect((await runsInDoubt(rumo)).map(({ runId }) => runId)).toEqual([left.runId]);
    const used = sums(await standing());
    expect(await usedIn(rumo)).toEqual(used);

    for (const [index, to] of PAYEES.entries()) {
      const pay = (cents: number, id: string) => governed({ id: `${to} ${id}`, to, cents }, { user: id });
      expect(await pay(CAP - used[index] + 1, "more")).toMatchObject({ rumo: "DENIED" });
      expect(await pay(CAP - used[index], "rest")).toBe("paid");
    }
    expect(await usedIn(rumo)).toEqual(PAYEES.map(() => CAP));
    const lines = linesOf(ledger);
    expect(Math.max(...peaksOf(lines))).toBe(CAP);
    expect(new Set(at(lines, "applied").map(({ id }) => id)).size).toBe(at(lines, "applied").length);
    expect(await rumo.auditVerify()).toMatchObject({ ok: true });
  });

  it("send nothing once a fifth has paused them, but for the writes whose intent was stored", async () => {
    const [db, ledger] = [await newDatabase(), join(newFolder(), "ledger")];
    const workers = await startFour(db, ledger);
    const [admin, store] = [await open(undefined, { db }), await openStore(db)];
    const intents = `SELECT r.requester FROM runs r JOIN events e ON e.run = r.id
      JOIN event_forms f ON e.body LIKE '%' || f.id || '%' WHERE f.body LIKE '%"PLAN_STEP_STARTED"%'`;

    for (const round of range(4)) {
      const underLoad = workers.map(
        (worker) => new Promise<void>((resolve) => Object.assign(worker, { onAnswer: resolve })),
      );
      const stopped = workers.map((worker, number) => {
        const payments = range(5000).map((index) => ({ id: `${round}.${number}.${index}`, to: "rui", cents: 1 }));
        return worker.carryOut({ tool: number === 0 ? "pay" : "tip", payments });
      });
      await Promise.all(underLoad);
      await admin.pause({ ...ADMIN, reason: "An incident" });
      const stored = new Set((await store.tables.select<{ requester: string }>(intents)).map((row) => row.requester));
      expect(await Promise.all(stopped)).toEqual(Array(4).fill("done"));
      expect(at(linesOf(ledger), "sent").filter(({ id }) => !stored.has(id))).toEqual([]);
      expect((await admin.unpause(ADMIN)).runs).toEqual([]);
    }
    const answers = workers.flatMap((worker) => [...worker.answers.values()]);
    expect(answers.filter((answer) => answer === "PAUSED")).toHaveLength(4 * 4 * 5);
    expect(answers.filter((answer) => answer === "paid")).toHaveLength(at(linesOf(ledger), "applied").length);
    expect(await admin.auditVerify()).toMatchObject({ ok: true });
  });
});
