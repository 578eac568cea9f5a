import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type CatalogDefinition, PlanRejectedError } from "../../src/index.js";
import { from, open, permits, problemsOf, releasing, type StepDocument, step } from "./support.js";

const [get, decide, release] = releasing("a") as [StepDocument, StepDocument, StepDocument];

const EXTRAS: CatalogDefinition = {
  capabilities: [
    { id: "echo", requires: ["value"], provides: ["echoed"], run: { expr: "facts.value" } },
    { id: "quote", requires: ["orderId"], provides: ["total"], run: { expr: "1" } },
    { id: "quoteOther", use: "quote", with: { orderId: "facts.otherId" } },
    { id: "pay", requires: ["orderId"], provides: ["paid"], context: { total: "facts.total" }, run: () => true },
    { id: "review", provides: ["reviewed"], run: { expr: "true" } },
    { id: "hours", requires: ["reviewed"], provides: ["open"], run: { expr: "true" } },
    { id: "enter", provides: ["entered"], run: () => true },
    { id: "enterIf", use: "enter", with: { open: "facts.sure" } },
    { id: "reference", requires: ["permit"], provides: ["ref"], run: { expr: "facts.permit.id" } },
    { id: "stamp", requires: ["ref"], provides: ["stamped"], run: () => true },
    { id: "expire", removes: ["ok"], provides: ["expired"], run: { expr: "true" } },
  ],
  constraints: [
    { id: "stampable", before: "stamp", expression: "facts.permit.approved" },
    { id: "opened", before: "enter", expression: "facts.open" },
  ],
  goals: [{ id: "look", given: ["reviewed"], achieve: ["open"] }],
};

describe("no plan gets past a guard", () => {
  it.each<[string, StepDocument[], RegExp]>([
    ["by leaving the checks out", [step("r", "release", { permitId: "a" })], /MISSING_INPUT.*\n.*guard "checked"/],
    ["with a literal verdict", [step("r", "release", { permitId: "a", ok: true })], /"ok" as a literal/],
    [
      "with a literal further up",
      [step("d", "decide", { permit: { approved: true } }), release],
      /"permit" as a literal/,
    ],
    [
      "with a part of another fact",
      [get, step("r", "release", { permitId: "a", ok: from("g", "permit.approved") })],
      /part of "permit"/,
    ],
    [
      "through an echo",
      [step("e", "echo", { value: true }), step("r", "release", { permitId: "a", ok: from("e") })],
      /another fact/,
    ],
    [
      "by checking one and releasing another",
      [get, decide, step("r", "release", { permitId: "bad" })],
      /same "permitId"/,
    ],
    [
      "with an id out of the checked one",
      [get, decide, step("r", "release", { permitId: from("g", "permit.other") })],
      /same "permitId"/,
    ],
    [
      "with an option that the check did not have",
      [get, decide, step("r", "release", { permitId: "a", site: "x" })],
      /same "site"/,
    ],
    [
      "by reading through an alias",
      [step("q", "quoteOther", { otherId: 1 }), step("p", "pay", { orderId: 2 })],
      /same "orderId"/,
    ],
    ["with a literal for what policy is shown", [step("p", "pay", { orderId: 2, total: 1 })], /"total" as a literal/],
    ["by an alias's name for the verdict", [step("e", "enterIf", { sure: true })], /"sure" as a literal/],
    ["on what another goal takes for granted", [step("h", "hours"), step("e", "enter")], /"reviewed" for granted/],
    [
      "with a made-up fact that derives from the checked one",
      [get, step("s", "stamp", { ref: "bad" })],
      /"ref" as a literal/,
    ],
    [
      "by checking afterwards",
      [step("r", "release", { permitId: "a" }), { ...get, dependsOn: ["r"] }, decide],
      /MISSING_INPUT/,
    ],
    ["on a verdict that was removed", [get, decide, step("x", "expire", {}, ["d"]), release], /FACT_REMOVED/],
    [
      "on a reading that a write has overtaken",
      [get, decide, step("x", "revoke", { permitId: "a" }), release],
      /before "x" may change/,
    ],
    ["twice on one reading", [get, decide, release, { ...release, id: "again" }], /before "r" may change/],
  ])("%s", async (_name, steps, problem) => {
    const { catalog, calls } = permits(EXTRAS);
    const rumo = await open(catalog);
    expect(await problemsOf(rumo, ...steps)).toMatch(problem);
    await expect(rumo.runPlan({ steps })).rejects.toBeInstanceOf(PlanRejectedError);
    expect(calls).toEqual([]);
  });

  it("and honest plans pass", async () => {
    const rumo = await open(permits(EXTRAS).catalog);
    expect(await problemsOf(rumo, ...releasing("a", "1"), ...releasing("b", "2"), ...releasing("a", "3"))).toBe("");
    expect(await problemsOf(rumo, step("q", "quoteOther", { otherId: 2 }), step("p", "pay", { orderId: 2 }))).toBe("");
    expect(await problemsOf(rumo, step("h", "hours"))).toBe("");
    expect(await problemsOf(rumo, get, step("f", "reference"), step("s", "stamp"))).toBe("");
    expect(await problemsOf(rumo, step("d", "decide", { permit: { approved: true } }))).toBe("");
  });

  it("but a fact that is declared literal may be one, and is judged at once", async () => {
    const rumo = await open(permits({ facts: [{ id: "ok", literal: true }] }).catalog);
    expect(await problemsOf(rumo, step("r", "release", { permitId: "a", ok: true }))).toBe("");
    expect(await problemsOf(rumo, step("r", "release", { permitId: "a", ok: false }))).toMatch(
      /Guard checked does not hold/,
    );
  });

  it("by listing last the optional fact that it reads", async () => {
    const { catalog, calls } = permits({
      capabilities: [
        { id: "hold", provides: ["held"], run: { expr: "true" } },
        { patch: "revoke", optional: ["held"] },
      ],
      constraints: [{ id: "free", before: "revoke", expression: "!has(facts.held)" }],
    });
    const run = await (await open(catalog)).runPlan({
      steps: [step("w", "revoke", { permitId: "a" }), step("h", "hold")],
    });
    expect([run.error?.constraintId, calls]).toEqual(["free", []]);
  });

  it("whatever it is", async () => {
    const { catalog, calls } = permits(EXTRAS);
    const rumo = await open(catalog);
    const id = fc.constantFrom("s0", "s1", "s2");
    const permitId = fc.oneof(
      { weight: 5, arbitrary: fc.constantFrom("a", "bad") },
      id.map((of) => from(of, "permit.other")),
    );
    const fact = fc.oneof(
      fc.constantFrom(true, { approved: true }),
      id.map(from),
      id.map((of) => from(of, "permit.approved")),
    );
    const using = (ids: string[], input: fc.Arbitrary<object>): fc.Arbitrary<object> =>
      fc.record({ capabilityId: fc.constantFrom(...ids), input });
    const maybe = (name: string, more = {}): fc.Arbitrary<object> =>
      fc.oneof(fc.record(more), fc.record({ ...more, [name]: fact }));
    const reads = using(["get", "getCached"], fc.record({ permitId }));
    const writes = using(["release", "releaseByMail"], maybe("ok", { permitId }));
    const middle = fc.oneof(reads, using(["echo"], fc.record({ value: fact })));
    const plans = fc.tuple(reads, middle, using(["decide"], maybe("permit")), writes);
    for (const steps of fc.sample(plans, { seed: 6, numRuns: 600 })) {
      const plan = JSON.stringify({ steps: steps.map((each, index) => ({ ...each, id: `s${index}` })) });
      if ((await rumo.validate(plan)).valid) await rumo.runPlan(plan);
    }
    expect(new Set(calls.filter((call) => call.startsWith("release")))).toEqual(
      new Set(["release a", "releaseByMail a"]),
    );
  });
});

describe("a plan that achieves a goal's facts", () => {
  const goal = { id: "go", inputs: ["permitId"], achieve: ["released"] };
  const screen = { id: "screen", requires: ["permitId"], provides: ["screened"], run: { expr: "true" } };

  it("takes on its bounds", async () => {
    const rumo = await open(permits({ goals: [{ ...goal, minConfidence: 0.9, maxCost: 3 }] }).catalog);
    expect(await rumo.validate({ steps: releasing("a") })).toMatchObject({
      goals: ["go"],
      plan: { bounds: { maxCost: 3 } },
    });
    expect(await problemsOf(rumo, { ...get, capabilityId: "getCached" }, decide, release)).toMatch(/breaks a bound/);
    expect(await problemsOf(rumo, ...releasing("a", "1"), ...releasing("b", "2"))).toMatch(/costs 4/);
    expect(await problemsOf(rumo, { ...get, capabilityId: "getCached" })).toBe("");
  });

  it("takes on its mandatory steps, first and about the same thing", async () => {
    const rumo = await open(permits({ capabilities: [screen], goals: [{ ...goal, mandatory: ["screen"] }] }).catalog);
    expect(await problemsOf(rumo, ...releasing("a"))).toMatch(/without its mandatory step "screen"/);
    expect(await problemsOf(rumo, ...releasing("a"), step("m", "screen", { permitId: "b" }))).toMatch(
      /same "permitId"/,
    );
    expect(await problemsOf(rumo, ...releasing("a"), step("m", "screen", { permitId: "a" }, ["r"]))).toMatch(
      /before every write/,
    );
    const { plan } = await rumo.validate({ steps: [...releasing("a"), step("m", "screen", { permitId: "a" })] });
    expect(plan?.steps.find(({ id }) => id === "r")?.dependsOn).toContain("m");
  });
});

describe("the plan as a whole", () => {
  it("meets whole-plan constraints and limits", async () => {
    const constraints = [
      { id: "apart", expression: '!("revoke" in plan.capabilityIds && "release" in plan.capabilityIds)' },
    ];
    const rumo = await open(permits({ constraints, limits: { blastRadius: { records: 2 } } }).catalog);
    expect(await problemsOf(rumo, ...releasing("a"), step("x", "revoke", { permitId: "b" }))).toMatch(/"apart"/);
    expect(await problemsOf(rumo, ...["a", "b", "c"].map((id) => step(id, "revoke", { permitId: id })))).toMatch(
      /3 records/,
    );
  });

  it("orders what touches one resource, and no more", async () => {
    const steps = ["a", "b", "a"].map((permitId, index) => step(`w${index}`, "revoke", { permitId }));
    const { plan } = await (await open(permits().catalog)).validate({ steps });
    expect(plan?.steps.map(({ dependsOn }) => dependsOn)).toEqual([[], [], ["w0"]]);
  });

  it("keeps to `after`", async () => {
    const rumo = await open(permits({ capabilities: [{ id: "notify", after: "revoke" }] }).catalog);
    const { plan } = await rumo.validate({ steps: [step("n", "notify"), step("w", "revoke", { permitId: "a" })] });
    expect(plan?.steps.map(({ id }) => id)).toEqual(["w", "n"]);
    expect(await problemsOf(rumo, step("n", "notify"), step("w", "revoke", { permitId: "a" }, ["n"]))).toMatch(
      /must come after/,
    );
  });
});
