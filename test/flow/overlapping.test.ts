import { describe, expect, it, vi } from "vitest";
import type { Run } from "../../src/index.js";
import {
  ALLOW_ALL,
  approve,
  deferred,
  logged,
  open,
  outcomes,
  REQUESTER,
  reset,
  SUPERVISED,
  tempDb,
} from "../runs/harness.js";
import { contextOf } from "../support/context.js";

/** The list holds the unpaid invoices, and is all that a payment's guard rests on. */
function ledger(size: number, policies: object, onPay: (id: number) => unknown = () => undefined) {
  const log = logged();
  const unpaid = new Set(Array.from({ length: size }, (_, id) => id));
  const pay = { requires: ["id", "cents"], provides: ["paid"], resource: "invoice/${facts.id}", idempotent: true };
  const catalog = {
    capabilities: [
      log.read("list", { provides: ["open"] }, () => [...unpaid].map((id) => ({ id, cents: 5 }))),
      log.write("pay", { ...pay, retry: { baseDelayMs: 2400 } }, ({ id }) => onPay(id) ?? unpaid.delete(id)),
    ],
    constraints: [{ id: "small", before: "pay", expression: "facts.cents < 100" }],
    goals: [
      { id: "all", each: { in: "open", with: { id: "item.id", cents: "item.cents" }, goal: "one" } },
      { id: "one", inputs: ["id", "cents"], achieve: ["paid"] },
    ],
    policies,
  };
  return { ...log, catalog, unpaid };
}

describe("two runs over one list", () => {
  it.each([
    [3, "nobody", ALLOW_ALL],
    [900, "nobody", ALLOW_ALL],
    [900, "a supervisor", SUPERVISED],
  ])("write each of %i items once, with %s to ask", async (size, _who, policies) => {
    const { catalog, count, unpaid } = ledger(size, policies);
    const rumo = await open(catalog);
    const runs = await Promise.all([rumo.run("all", REQUESTER), rumo.run("all", REQUESTER)]);
    await Promise.all(runs.map((run) => run.confirmation && approve(rumo, run)));
    expect([count("pay"), unpaid.size]).toEqual([size, 0]);
  });

  it.each([
    [4, 1100],
    [401, 200],
  ])("do not write an item of %i again while its write is still being polled for", async (size, everyMs) => {
    const { read, write, count } = logged();
    const [sent, polls] = [new Map<number, number>(), new Map<number, number>()];
    const isShown = (id: number) => sent.has(id) && (polls.get(id) ?? 0) > (id < 2 ? id + 1 : 0);
    const item = { requires: ["id"], resource: "invoice/${facts.id}" };
    const rumo = await open({
      capabilities: [
        read("list", { provides: ["all"] }, () => Array.from({ length: size }, (_, id) => id)),
        read("look", { ...item, provides: ["isPaid"] }, ({ id }) => isShown(id)),
        write("pay", { ...item, provides: ["paid"] }, ({ id }) => sent.set(id, 1).size),
        read(
          "await",
          { requires: ["id", "paid"], provides: ["shown"], poll: { while: "!result", everyMs, forMs: 60_000 } },
          ({ id }) => polls.set(id, (polls.get(id) ?? 0) + 1) && isShown(id),
        ),
        write("file", { ...item, requires: ["id", "shown"], provides: ["filed"] }),
      ],
      constraints: [{ id: "unpaid", before: "pay", expression: "!facts.isPaid" }],
      goals: [
        { id: "all", each: { in: "all", with: { id: "item" }, goal: "one" } },
        { id: "one", inputs: ["id"], achieve: ["filed"] },
      ],
      policies: ALLOW_ALL,
    });
    const first = rumo.run("all");
    await vi.waitFor(() => expect(sent.has(1)).toBe(true), { interval: 1, timeout: 10_000 });
    await Promise.all([first, rumo.run("one", { input: { id: 1 } })]);
    expect([count("pay"), count("file")]).toEqual([size, size]);
  });

  it("is not read again by each wave, when the store has forgotten the writes since", async () => {
    const { catalog, count, read } = ledger(900, SUPERVISED);
    const look = read("look", { requires: ["id"], provides: ["state"] });
    const constraints = [{ id: "both", before: "pay", expression: "facts.cents < 100 && facts.state.ok" }];
    const rumo = await open({ ...catalog, capabilities: [...catalog.capabilities, look], constraints });
    const run = await rumo.run("all", REQUESTER);
    const { store } = await contextOf(rumo).storage.memory();
    await store.tables.execute("INSERT INTO write_counters (tenant, mark, forgotten) VALUES ('default', 9, 9)");
    expect([(await approve(rumo, run)).status, count("list"), count("pay")]).toEqual(["COMPLETED", 2, 900]);
  });
});

describe("two runs of a goal whose entry has a condition", () => {
  const LEFT_OUT = [{ fact: "filed", when: "facts.payments > 5" }];

  it.each([
    ["nobody to ask", ALLOW_ALL, []],
    ["a supervisor to ask", SUPERVISED, []],
    ["another entry left out first", SUPERVISED, LEFT_OUT],
  ])("write once, with %s", async (_who, policies, others) => {
    const { read, write, count } = logged();
    const rumo = await open({
      capabilities: [
        read("look", { provides: ["payments"] }, () => count("pay")),
        write("pay", { provides: ["paid"], resource: "invoice/1" }),
        write("file", { provides: ["filed"] }),
      ],
      goals: [{ id: "main", achieve: [{ fact: "paid", when: "facts.payments == 0" }, ...others] }],
      policies,
    });
    const runs = await Promise.all([rumo.run("main", REQUESTER), rumo.run("main", REQUESTER)]);
    const ended = await Promise.all(runs.map((run) => (run.confirmation ? approve(rumo, run) : run)));
    expect([...ended.map(({ status }) => status), count("pay")]).toEqual(["COMPLETED", "COMPLETED", 1]);
  });

  it("carry an entry through, when its own first write has made the condition false", async () => {
    const { read, write, count } = logged();
    const poll = { while: "!result", everyMs: 1, forMs: 60_000 };
    const rumo = await open({
      capabilities: [
        read("look", { provides: ["payments"] }, () => count("pay")),
        write("pay", { provides: ["paid"] }),
        read("await", { requires: ["paid"], provides: ["shown"], poll }, () => count("await") > 1),
        write("file", { requires: ["shown"], provides: ["filed"] }),
      ],
      constraints: [{ id: "few", before: "file", expression: "facts.payments < 5" }],
      goals: [{ id: "main", achieve: [{ fact: "filed", when: "facts.payments == 0" }] }],
      policies: ALLOW_ALL,
    });
    expect(outcomes(await rumo.run("main"))).toEqual({ pay: "applied", file: "applied" });
  });
});

describe("a run that needs a lock which another holds", () => {
  /** `hold` keeps the lock of a desk until the gate opens. Item 0 needs that one after its first write. */
  function office() {
    const { read, write, count } = logged();
    const gate = deferred();
    const world = { isShown: false };
    const isShown = (id: number) => id === 0 || world.isShown;
    const poll = { while: "!result", everyMs: 20, forMs: 60_000 };
    const catalog = {
      capabilities: [
        write("hold", { provides: ["held"], resource: "desk/0/true" }, () => gate.promise),
        read("list", { provides: ["all"] }, () => [0, 1]),
        read("look", { requires: ["id"], provides: ["isPaid"] }, () => world.isShown),
        write("pay", { requires: ["id"], provides: ["paid"], resource: "invoice/${facts.id}" }),
        read("await", { requires: ["id", "paid"], provides: ["shown"], poll }, ({ id }) => isShown(id)),
        write("file", { requires: ["id", "shown"], provides: ["filed"], resource: "desk/${facts.id}/${facts.shown}" }),
      ],
      constraints: [{ id: "unpaid", before: "pay", expression: "!facts.isPaid" }],
      goals: [
        { id: "hold", achieve: ["held"] },
        { id: "all", each: { in: "all", with: { id: "item" }, goal: "one" } },
        { id: "one", inputs: ["id"], achieve: ["filed"] },
      ],
      policies: ALLOW_ALL,
    };
    return { catalog, count, world, gate };
  }

  it("keeps the lock of a write that it is still polling for", async () => {
    const { catalog, count, world, gate } = office();
    const rumo = await open(catalog);
    const holding = rumo.run("hold");
    await vi.waitFor(() => expect(count("hold")).toBe(1));
    const all = rumo.run("all");
    await vi.waitFor(() => expect(count("pay")).toBe(2));
    const [again, polls] = [rumo.run("one", { input: { id: 1 } }), count("await")];
    await vi.waitFor(() => expect(count("await")).toBeGreaterThan(polls + 10), 10_000);
    world.isShown = true;
    gate.resolve();
    await holding;
    expect([(await all).status, (await again).error?.code]).toEqual(["COMPLETED", "CONSTRAINT_VIOLATED"]);
    expect([count("pay"), count("file")]).toEqual([2, 2]);
  });

  it("stops waiting at its deadline", async () => {
    const { catalog, count, gate } = office();
    const rumo = await open(catalog);
    const holding = rumo.run("hold");
    await vi.waitFor(() => expect(count("hold")).toBe(1));
    expect((await rumo.run("hold", { deadlineMs: 300 })).error?.code).toBe("DEADLINE_EXCEEDED");
    gate.resolve();
    expect([(await holding).status, count("hold")]).toEqual(["COMPLETED", 1]);
  });
});

describe("an idempotent write that pauses before it is sent again", () => {
  /** Each payment's first sending is lost on the way. */
  function bank(pausesMs: readonly number[]) {
    const log = logged();
    const paid = pausesMs.map(() => 0);
    const steps = pausesMs.flatMap((baseDelayMs, n) => {
      const resource = `invoice/${n}`;
      const pay = () => (log.count(`pay${n}`) === 1 ? reset() : ++paid[n]);
      return [
        log.read(`look${n}`, { provides: [`count${n}`], resource }, () => paid[n]),
        log.write(`pay${n}`, { provides: [`paid${n}`], resource, idempotent: true, retry: { baseDelayMs } }, pay),
      ];
    });
    const catalog = {
      capabilities: steps,
      constraints: paid.map((_, n) => ({ id: `unpaid${n}`, before: `pay${n}`, expression: `facts.count${n} == 0` })),
      goals: [
        { id: "all", achieve: paid.map((_, n) => `paid${n}`) },
        { id: "last", achieve: [`paid${paid.length - 1}`] },
      ],
      policies: ALLOW_ALL,
    };
    return { ...log, catalog, paid };
  }

  /** Starts the goal, and gives its locks to `meanwhile` while it sleeps, as if its process had died. */
  async function overtaken(catalog: object, meanwhile: [goal: string, options?: object]): Promise<Run> {
    const db = tempDb();
    const first = await open(catalog, { db });
    const { runId } = await first.run("all", { until: "idle" });
    await first.close();
    const rumo = await open(catalog, { db });
    await (await contextOf(rumo).storage.memory()).store.tables.execute("DELETE FROM locks");
    expect((await rumo.run(...meanwhile)).status).toBe("COMPLETED");
    return rumo.resume(runId);
  }

  it("keeps its lock while another write of its run is sent again", async () => {
    const { catalog, paid, count } = bank([2100, 6500]);
    const rumo = await open(catalog);
    const running = rumo.run("all");
    await vi.waitFor(() => expect(count("pay1")).toBe(1));
    const [both, last] = await Promise.all([running, rumo.run("last")]);
    expect([both.status, last.error?.code, paid]).toEqual(["COMPLETED", "CONSTRAINT_VIOLATED", [1, 1]]);
  }, 30_000);

  it("is not sent again past a guard that another run has made false", async () => {
    const { catalog, paid } = bank([2400]);
    const run = await overtaken(catalog, ["last"]);
    expect([run.status, outcomes(run), paid]).toEqual(["REQUIRES_REVIEW", { pay0: "inDoubt" }, [1]]);
  });

  it("nor if it rests on its list, and another run has written its resource", async () => {
    const { catalog, count } = ledger(1, ALLOW_ALL, () => (count("pay") === 1 ? reset() : undefined));
    const run = await overtaken(catalog, ["one", { input: { id: 0, cents: 5 } }]);
    expect([run.status, count("pay")]).toEqual(["REQUIRES_REVIEW", 2]);
  });
});
