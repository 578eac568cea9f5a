import { describe, expect, it } from "vitest";
import type { CatalogDefinition } from "../../src/index.js";
import { open } from "../runs/harness.js";
import { Bank } from "./bank.js";

const read = (id: string, from: string, to: string, value: unknown = 1): object => ({
  id,
  effect: "read",
  requires: [from],
  provides: [to],
  run: () => value,
});
const bar = (id: string, when = "true"): string =>
  `@id("barred") forbid (principal, action == Action::"${id}", resource) when { ${when} };`;
const ALL = "permit (principal, action, resource);";

function shop(text: string, write: object = {}, more: object[] = []): CatalogDefinition {
  return {
    capabilities: [
      { ...read("key.get", "id", "key"), context: { id: "facts.id" } },
      read("order.get", "key", "order"),
      read("list.get", "id", "list", ["a", "b"]),
      read("check", "id", "checked", true),
      { id: "ship", effect: "write", requires: ["order"], provides: ["done"], verify: "check", run: () => 1, ...write },
      ...more,
    ],
    goals: [
      { id: "one", inputs: ["id"], achieve: ["done"] },
      { id: "all", inputs: ["id"], each: { in: "list", with: { id: "item" }, goal: "one" } },
    ],
    policies: [{ text }],
  } as CatalogDefinition;
}

async function replayed(tried: CatalogDefinition, goal = "one", recorded = shop(ALL)) {
  const rumo = await open(recorded);
  await rumo.run(goal, { input: { id: "a" } }).catch(() => undefined);
  expect(await rumo.replay()).toMatchObject({ changed: [], unknown: 0 });
  return rumo.replay({ catalog: tried });
}

describe("a write whose read the tried catalog denies", () => {
  it.each([
    ["order.get", "one", 'permit (principal, action, resource) unless { action == Action::"order.get" };'],
    ["key.get", "one", ALL + bar("key.get", 'context.id == "a"')],
    ["check", "one", ALL + bar("check")],
    ["list.get", "all", ALL + bar("list.get")],
  ])("is denied, as it is live: %s", async (id, goal, text) => {
    const denied = { capabilityId: "ship", was: "ALLOW", now: "DENY", reason: expect.stringContaining(`"${id}"`) };
    expect(await replayed(shop(text), goal)).toMatchObject({ changed: goal === "all" ? [denied, denied] : [denied] });
    await expect((await open(shop(text))).run(goal, { input: { id: "a" } })).rejects.toThrow(/denied/i);
  });

  it("does not change if the rule is about other values, or the write no longer needs the read", async () => {
    const same = { judged: 1, changed: [], unknown: 0 };
    expect(await replayed(shop(ALL + bar("key.get", 'context.id == "b"')))).toMatchObject(same);
    expect(await replayed(shop(ALL + bar("order.get"), { requires: ["id"] }))).toMatchObject(same);
  });

  it("is unknown if another read could give the fact", async () => {
    const tried = shop(ALL + bar("key.get"), {}, [read("order.find", "id", "order")]);
    expect(await replayed(tried)).toMatchObject({ changed: [], missing: [{ values: ["order"], decisions: 1 }] });
  });

  it("stays denied if only the write itself is freed", async () => {
    const report = await replayed(shop(ALL + bar("order.get")), "one", shop(ALL + bar("ship")));
    expect(report).toMatchObject({ judged: 1, changed: [], unknown: 0 });
  });

  it("is denied if it is a tool's, and a guard refuses the read", async () => {
    const payee = { id: "payee", before: "wire", expression: "!facts.payee.blocked" };
    const bank = await Bank.open({ constraints: [payee] });
    await bank.wire(10, "cy");
    await bank.wire(20);
    const notCy = { id: "not-cy", before: "payee.get", expression: 'facts.input.to != "cy"' };
    expect(await bank.changes({ constraints: [payee, notCy] })).toEqual(["10 ALLOW DENY"]);
  });
});
