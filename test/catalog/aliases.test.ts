import { describe, expect, it } from "vitest";
import { rebind, rebindTemplate } from "../../src/catalog/build/rebind.js";
import { newFacts } from "../../src/model/facts.js";
import { checkGuards, viewStep } from "../../src/policy/step.js";
import { capabilityOf, errorCodes, loadYaml } from "./fixtures.js";

function bank(aliases: string, guards = ""): string {
  return `
capabilities:
  - { id: get, requires: [accountId], provides: [account] }
  - id: hold
    requires: [accountId, cents]
    provides: [holdId]
    effect: compensatable
    risk: MEDIUM
    resource: "account/\${facts.accountId}"
    context: { cents: facts.cents }
    verify: check
    compensation: free
  - { id: check, requires: [accountId, holdId], provides: [state], expect: result.held }
  - { id: free, requires: [holdId], effect: write, verify: checkFree }
  - { id: checkFree, requires: [accountId], expect: result.free }
  - { id: getSource, use: get, with: { accountId: facts.fromId }, as: { account: source } }
  - { id: getTarget, use: get, with: { accountId: facts.toId }, as: { account: target } }
${aliases}
constraints:
  - { id: funds, before: hold, expression: facts.account.balance >= facts.cents, message: "Only \${facts.account.balance}" }
${guards}`;
}

const WITH_SOURCE = "with: { accountId: facts.fromId, account: facts.source }";
const HOLD_SOURCE = `  - { id: holdSource, use: hold, ${WITH_SOURCE}, as: { holdId: sourceHold } }`;
const principal = { tenant: "t", user: "u", roles: [] };

describe("an alias", () => {
  it("needs outer facts, and keeps the original's inner names, action and guards", async () => {
    const alias = capabilityOf(await loadYaml(bank(HOLD_SOURCE)), "holdSource");
    expect(alias).toMatchObject({
      origin: "hold",
      needs: ["fromId", "cents", "source"],
      callFacts: ["fromId", "cents"],
      guardFacts: ["source", "cents"],
      provides: ["sourceHold"],
      inputs: ["accountId", "cents"],
      outputs: ["holdId"],
      guards: [{ id: "funds" }],
    });
    const facts = newFacts({ fromId: "a", cents: 5, source: { balance: 1 }, account: { balance: 100 } });
    expect(checkGuards(viewStep({ capability: alias, facts, principal, now: 0 }))).toMatchObject({
      truth: "false",
      message: "Only 1",
    });
  });

  it("is verified and undone under its own names", async () => {
    const catalog = await loadYaml(bank(HOLD_SOURCE));
    expect(capabilityOf(catalog, "holdSource")).toMatchObject({
      verify: "holdSource/verify",
      compensation: "holdSource/compensation",
    });
    expect(capabilityOf(catalog, "holdSource/verify")).toMatchObject({
      origin: "check",
      needs: ["fromId", "sourceHold"],
    });
    expect(capabilityOf(catalog, "holdSource/compensation")).toMatchObject({
      origin: "free",
      needs: ["sourceHold"],
      verify: "holdSource/compensation/verify",
    });
    expect(capabilityOf(catalog, "holdSource/compensation/verify").needs).toEqual(["fromId"]);
    expect(catalog.providers.get("state")?.map(({ id }) => id)).toEqual(["check"]);
  });

  it("takes the guards that name it or its outer facts", async () => {
    const guards = `  - { id: mine, before: holdSource, expression: facts.accountId != facts.toId }
  - { id: outer, before: "fact:sourceHold", expression: facts.source.open }`;
    const catalog = await loadYaml(bank(HOLD_SOURCE, guards));
    const alias = capabilityOf(catalog, "holdSource");
    expect(alias.guards.map(({ id }) => id)).toEqual(["funds", "mine", "outer"]);
    expect(capabilityOf(catalog, "hold").guards).toHaveLength(1);
    const facts = newFacts({ fromId: "a", toId: "a", cents: 5, source: { balance: 9, open: true } });
    expect(checkGuards(viewStep({ capability: alias, facts, principal, now: 0 }))).toMatchObject({
      truth: "false",
      constraintId: "mine",
    });
  });

  it("composes with the alias that it uses", async () => {
    const catalog = await loadYaml(
      bank(`  - { id: getPayer, use: getSource, with: { fromId: facts.order.payer }, as: { source: payer } }`),
    );
    expect(capabilityOf(catalog, "getPayer")).toMatchObject({
      origin: "get",
      needs: ["order"],
      provides: ["payer"],
      outputs: ["account"],
      with: { accountId: "(facts.order.payer)" },
    });
  });

  it("hands its fallback guards that read the same values", async () => {
    const catalog = await loadYaml(
      bank(`${HOLD_SOURCE}\n  - { id: byPhone, effect: write, requires: [fromId], fallbackFor: holdSource }`),
    );
    expect(capabilityOf(catalog, "byPhone")).toMatchObject({
      needs: ["fromId", "source", "cents"],
      guards: [{ expression: "facts.source.balance >= facts.cents", message: "Only ${facts.source.balance}" }],
    });
  });

  it("comes before whatever comes after its original", async () => {
    const catalog = await loadYaml(bank(`${HOLD_SOURCE}\n  - { id: notify, after: hold }`));
    expect(capabilityOf(catalog, "notify").after).toEqual(["hold", "holdSource"]);
  });

  it("passes an optional fact on as optional", async () => {
    const catalog = await loadYaml(`
capabilities:
  - { id: send, requires: [to], optional: [note, cc] }
  - { id: reply, use: send, with: { note: facts.memo, to: facts.cc } }`);
    expect(capabilityOf(catalog, "reply")).toMatchObject({ needs: ["cc"], optional: ["memo"] });
  });

  it("may be stricter than its original", async () => {
    const catalog = await loadYaml(bank(`  - { id: x, use: hold, effect: irreversible, resource: ledger, cost: 9 }`));
    expect(capabilityOf(catalog, "x")).toMatchObject({
      risk: "HIGH",
      cost: 9,
      verify: "check",
      resource: ["account/${facts.accountId}", "ledger"],
    });
  });

  it.each([
    "effect: read",
    "effect: transactional",
    "risk: low",
    "verify: false",
    "verify: checkFree",
    "idempotent: true",
    "context: { cents: 0 }",
    "domain: other",
    "optional: [account]",
    "run: { command: [x] }",
  ])("cannot set %s", async (field) => {
    expect(await errorCodes(bank(`  - { id: x, use: hold, ${field} }`))).toEqual(["ALIAS_WEAKENS"]);
  });

  it.each([
    ["the id without the checked fact", "use: hold, with: { accountId: facts.fromId }"],
    ["the checked fact without the id", "use: hold, with: { account: facts.source }"],
    ["the two to different accounts", "use: hold, with: { accountId: facts.toId, account: facts.source }"],
    ["the checked fact to a constant", `use: hold, with: { account: "{'balance': 999}" }`],
    ["a read's id while it keeps the checked name", "use: get, with: { accountId: facts.toId }"],
  ])("cannot rebind %s", async (_, fields) => {
    expect(await errorCodes(bank(`  - { id: x, ${fields} }`))).toContain("SUBJECT_MISMATCH");
  });

  it("cannot leave its verify looking at the original's subject", async () => {
    const text = `
capabilities:
  - { id: get, requires: [id], provides: [thing] }
  - { id: put, requires: [id], effect: write, verify: check }
  - { id: check, requires: [thing], expect: result.ok }
  - { id: putOther, use: put, with: { id: facts.otherId } }`;
    expect(await errorCodes(text)).toEqual(["SUBJECT_MISMATCH"]);
  });

  it("refuses names that the original does not have, and a guard that could mean two values", async () => {
    expect(await errorCodes(bank("  - { id: x, use: get, with: { acountId: facts.a }, as: { acount: b } }"))).toEqual([
      "UNKNOWN_FACT",
      "UNKNOWN_FACT",
    ]);
    const doubled = bank(
      "  - { id: x, use: hold, with: { cents: facts.cents * 2 } }",
      "  - { id: g, before: x, except: hold, expression: facts.cents < 5 }",
    );
    expect(await errorCodes(doubled)).toEqual(["AMBIGUOUS_NAME"]);
  });
});

describe("rebinding", () => {
  const bindings = newFacts({ a: "facts.b + 1", b: "facts.a" }) as Record<string, string>;

  it("replaces all names at once, and leaves strings and fields alone", () => {
    expect(rebind(`facts.a * facts["b"] == facts.c.facts.a && "facts.a" != r'facts.b\\'`, bindings)).toBe(
      `(facts.b + 1) * facts.a == facts.c.facts.a && "facts.a" != r'facts.b\\'`,
    );
    expect(rebindTemplate("\\${facts.b} ${facts.b}", bindings)).toBe("\\${facts.b} ${facts.a}");
  });

  it("gives up where the result would not compile", () => {
    expect(rebind("has(facts.a)", bindings)).toBeUndefined();
  });
});

it("lets an alias's `expect` compare its result with the fact that it renames", async () => {
  const catalog = await loadYaml(`
capabilities:
  - { id: get, requires: [id], provides: [pull] }
  - { id: again, use: get, as: { pull: after }, expect: result.sha == facts.pull.sha }
  - { id: third, use: again, as: { after: last } }`);
  for (const id of ["again", "third"]) expect(capabilityOf(catalog, id).needs).toEqual(["id", "pull"]);
});
