import { describe, expect, it } from "vitest";
import { tempProject } from "../support/cli.js";
import { approve, countEvents, open } from "./support.js";

/** Handlers that record their calls. */
function recorder() {
  const calls: string[] = [];
  const inputs: Record<string, unknown> = {};
  const step = (id: string, fields: object, result: (input: never) => unknown = () => id): object => ({
    id,
    ...fields,
    run: (input: never) => {
      calls.push(id);
      inputs[id] = input;
      return result(input);
    },
  });
  return { calls, inputs, step };
}

function refunds(order: { status?: string }) {
  const { calls, step } = recorder();
  const catalog = {
    capabilities: [
      step("get", { effect: "read", provides: ["order"] }, () => ({ ...order })),
      step("fee", { effect: "read", requires: ["order"], provides: ["fee"] }),
      step("label", { effect: "read", requires: ["order"], provides: ["label"] }),
      step("cancel", { requires: ["fee"], provides: ["refunded"], when: 'facts.order.status == "pending"' }),
      step("return", { requires: ["label"], provides: ["refunded"], when: 'facts.order.status == "delivered"' }),
    ],
    goals: [{ id: "refund", achieve: ["refunded"] }],
    limits: { maxReplansPerExecution: 0 },
  };
  return { calls, catalog };
}

describe("a conditional fact whose write removes what decides it", () => {
  const close = { provides: ["closed"], removes: ["ticket"] };
  const achieve = [{ fact: "closed", when: "facts.ticket.open" }];

  it.each([
    [true, ["get", "close"]],
    [false, ["get"]],
  ])("is decided by a reading before the write (open: %s)", async (isOpen, expected) => {
    const { calls, step } = recorder();
    const get = step("get", { effect: "read", provides: ["ticket"] }, () => ({ open: isOpen }));
    const rumo = await open({ capabilities: [get, step("close", close)], goals: [{ id: "main", achieve }] });
    expect(await rumo.run("main", { yes: true })).toMatchObject({ status: "COMPLETED" });
    expect(calls).toEqual(expected);
  });

  it.each([
    [true, ["get", "prepare", "get", "close"]],
    [false, ["get"]],
  ])("holds back an earlier write on its side that removes it (open: %s)", async (isOpen, expected) => {
    const { calls, step } = recorder();
    const capabilities = [
      step("get", { effect: "read", provides: ["ticket"] }, () => ({ open: isOpen && !calls.includes("prepare") })),
      step("prepare", { provides: ["ready"], removes: ["ticket"] }),
      step("close", { requires: ["ready"], provides: ["closed"] }),
    ];
    const rumo = await open({ capabilities, goals: [{ id: "main", achieve }] });
    expect(await rumo.run("main", { yes: true })).toMatchObject({ status: "COMPLETED" });
    expect(calls).toEqual(expected);
  });

  it("has a plan where an input decides", async () => {
    const goals = [{ id: "main", inputs: ["ticket"], achieve }];
    const rumo = await open({ capabilities: [recorder().step("close", close)], goals });
    expect((await rumo.plan("main")).selectedPlan?.steps).toMatchObject([{ capabilityId: "close" }]);
  });
});

describe("when", () => {
  it("shows every side in the plan", async () => {
    const { selectedPlan } = await (await open(refunds({}).catalog)).plan("refund");
    expect(selectedPlan?.branches).toMatchObject([
      {
        expression: 'facts.order.status == "pending"',
        stepId: selectedPlan?.steps.find((step) => step.capabilityId === "cancel")?.id,
        otherwise: [{ when: 'facts.order.status == "delivered"', capabilityIds: expect.arrayContaining(["return"]) }],
      },
    ]);
  });

  it.each([
    ["pending", ["get", "fee", "cancel"]],
    ["delivered", ["get", "label", "return"]],
  ])("takes the side of a %s order, with no replan and no work on the other", async (status, expected) => {
    const { calls, catalog } = refunds({ status });
    const run = await (await open(catalog)).run("refund", { yes: true });
    expect(run).toMatchObject({ status: "COMPLETED", replans: 0, health: "ON_TRACK" });
    expect(calls).toEqual(expected);
  });

  it("names the conditions when no side applies", async () => {
    const { calls, catalog } = refunds({ status: "lost" });
    const run = await (await open(catalog)).run("refund", { yes: true });
    expect(run.status).toBe("FAILED");
    expect(run.error?.message).toMatch(/cancel.*"pending".*return.*"delivered"/);
    expect(calls).toEqual(["get"]);
  });

  it("asks a person when the side cannot be told", async () => {
    const run = await (await open(refunds({}).catalog)).run("refund", { yes: true });
    expect(run).toMatchObject({ status: "REQUIRES_REVIEW", error: { code: "CONDITION_UNKNOWN" } });
  });

  it("asks again when the side changes while a person is awaited", async () => {
    const order = { status: "pending" };
    const { calls, catalog } = refunds(order);
    const rumo = await open(catalog);
    const asked = await rumo.run("refund");
    order.status = "delivered";
    const again = await approve(rumo, asked);
    expect(again.confirmation?.writes).toMatchObject([{ capabilityId: "return" }]);
    expect(await approve(rumo, again)).toMatchObject({ status: "COMPLETED", replans: 0 });
    expect(calls).not.toContain("cancel");
  });
});

describe("conditional achieve", () => {
  it.each([
    [5, ["get", "book"]],
    [500, ["get", "address", "book", "report"]],
  ])("for an amount of %i, calls %j", async (amount, expected) => {
    const { calls, step } = recorder();
    const rumo = await open({
      capabilities: [
        step("get", { effect: "read", provides: ["amount"] }, () => amount),
        step("book", { requires: ["amount"], provides: ["booked"] }),
        step("address", { effect: "read", requires: ["amount"], provides: ["address"] }),
        step("report", { requires: ["address"], provides: ["reported"], after: "book" }),
      ],
      goals: [{ id: "main", achieve: ["booked", { fact: "reported", when: "facts.amount > 100" }] }],
    });
    expect(await rumo.run("main", { yes: true })).toMatchObject({ status: "COMPLETED", replans: 0 });
    expect(calls).toEqual(expected);
  });
});

describe("skipWhen", () => {
  it("sends nothing if the work was done while a person was awaited", async () => {
    const { calls, step } = recorder();
    let closed = false;
    const rumo = await open({
      capabilities: [
        step("get", { effect: "read", provides: ["ticket"] }, () => ({ closed })),
        step("close", { provides: ["closed"], skipWhen: "facts.ticket.closed" }),
      ],
      goals: [{ id: "main", achieve: ["closed"] }],
    });
    const asked = await rumo.run("main");
    closed = true;
    expect(await approve(rumo, asked)).toMatchObject({ status: "COMPLETED", writes: [] });
    const second = await rumo.run("main");
    expect(second.status).toBe("COMPLETED");
    expect(await countEvents(rumo, second, "CONFIRMATION_REQUESTED")).toBe(0);
    expect(calls).not.toContain("close");
  });
});

describe("after and optional", () => {
  it.each([
    ["both", {}, ["z", "a"], {}],
    ["one", {}, ["a"], {}],
    ["one", { note: "hi" }, ["a"], { note: "hi" }],
  ])("cause no steps: %s with %j", async (goal, input, expected, given) => {
    const { calls, inputs, step } = recorder();
    const rumo = await open({
      capabilities: [
        step("a", { provides: ["A"], after: "z", optional: ["note"] }),
        step("z", { provides: ["Z"] }),
        step("note", { effect: "read", provides: ["note"] }),
      ],
      goals: [
        { id: "both", achieve: ["A", "Z"] },
        { id: "one", optional: ["note"], achieve: ["A"] },
      ],
    });
    await rumo.run(goal, { input, yes: true });
    expect(calls).toEqual(expected);
    expect(inputs.a).toEqual(given);
  });

  it("blames only the missing fact when another way lacks its optional inputs", async () => {
    const { step } = recorder();
    const rumo = await open({
      capabilities: [
        step("byEmail", { effect: "read", requires: ["email"], provides: ["customer"] }),
        step("byName", { effect: "read", requires: ["name"], provides: ["customer"] }),
        step("swap", { requires: ["customer", "item"], provides: ["swapped"] }),
      ],
      goals: [{ id: "main", optional: ["email", "name", "item"], achieve: ["swapped"] }],
    });
    const reasons = (await rumo.plan("main", { input: { email: "a@example.com" } })).rejectedReasons.join("\n");
    expect(reasons).toContain("item");
    expect(reasons).not.toContain("byName");
  });
});

describe("use, include and patch", () => {
  it("holds an alias to its original's guards, with its own values", async () => {
    const { calls, inputs, step } = recorder();
    const rumo = await open({
      capabilities: [
        step("pay", { requires: ["cents"], provides: ["paid"] }),
        { id: "tip", use: "pay", with: { cents: "facts.bill / 10" }, as: { paid: "tipped" } },
      ],
      constraints: [
        { id: "small", before: "pay", expression: "facts.cents <= 50", message: "${facts.cents} is too much." },
      ],
      goals: [{ id: "main", inputs: ["bill"], achieve: ["tipped"] }],
    });
    expect((await rumo.run("main", { input: { bill: 300 }, yes: true })).outputs).toEqual({ tipped: "pay" });
    expect(inputs.pay).toEqual({ cents: 30 });
    const refused = await rumo.run("main", { input: { bill: 900 }, yes: true }).catch((error: Error) => ({ error }));
    expect(refused.error?.message).toContain("90 is too much.");
    expect(calls).toEqual(["pay"]);
  });

  it("runs an included capability as it was patched", async () => {
    const folder = tempProject({
      "base.json": { capabilities: [{ id: "greet", provides: ["greeting"], run: { expr: "'hello'" } }] },
      "rumo.json": {
        include: "base.json",
        capabilities: [{ patch: "greet", run: { expr: "'olá'" } }],
        goals: [{ id: "main", achieve: ["greeting"] }],
      },
    });
    const rumo = await open(`${folder}/rumo.json`);
    expect((await rumo.run("main")).outputs).toEqual({ greeting: "olá" });
  });
});
