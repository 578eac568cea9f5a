import { describe, expect, it } from "vitest";
import type { CatalogDefinition } from "../../src/index.js";
import { from, open, permits, problemsOf, releasing, type StepDocument, step } from "./support.js";

const [get, decide] = releasing("a") as [StepDocument, StepDocument];
const byId = [get, decide, step("r", "release", { permitId: from("g", "permit.id") })];
const BOTH: CatalogDefinition = {
  constraints: [{ id: "approved", before: "fact:released", expression: "facts.permit.approved" }],
};

function readTwice(permitId: string, capabilityId = "get"): StepDocument[] {
  return [
    get,
    decide,
    step("g2", capabilityId, { permitId }),
    step("r", "release", { permitId: "a", permit: from("g2") }),
  ];
}

function releases(calls: readonly string[]): string[] {
  return calls.filter((call) => call.startsWith("release"));
}

describe("an id that is taken from what was read for it", () => {
  it("is released if it is the one that was checked, also after a wait and a repair", async () => {
    const { catalog, calls, behave } = permits({ policies: [] });
    behave.set("get", () => Promise.reject(new Error("down")));
    const rumo = await open(catalog);
    const { runId, confirmation } = await rumo.runPlan({ steps: byId });
    const run = await rumo.approve(runId, { fingerprint: confirmation?.fingerprint ?? "" });
    expect([run.status, run.replans, releases(calls)]).toEqual(["COMPLETED", 1, ["release a"]]);
  });

  it.each(["get", "getCached"])("fails the run before anyone is asked, if %s answers with another", async (reader) => {
    const { catalog, calls, behave } = permits({ policies: [] });
    behave.set("get", () => Promise.reject(new Error("down")));
    behave.set(reader, () => ({ id: "bad", approved: true }));
    const run = await (await open(catalog)).runPlan({ steps: byId });
    expect(run).toMatchObject({ status: "FAILED", error: { code: "CONSTRAINT_VIOLATED" } });
    expect(releases(calls)).toEqual([]);
  });

  it("meets a mandatory step about the same id", async () => {
    const screen = { id: "screen", requires: ["permitId"], provides: ["screened"], run: { expr: "true" } };
    const goals = [{ id: "go", inputs: ["permitId"], achieve: ["released"], mandatory: ["screen"] }];
    const rumo = await open(permits({ capabilities: [screen], goals }).catalog);
    expect(await problemsOf(rumo, ...byId, step("m", "screen", { permitId: "a" }))).toBe("");
    expect(await problemsOf(rumo, ...byId, step("m", "screen", { permitId: "b" }))).toMatch(/same "permitId"/);
  });

  it("is refused if it was read for another", async () => {
    const other = [step("o", "get", { permitId: "bad" }), step("r", "release", { permitId: from("o", "permit.id") })];
    expect(await problemsOf(await open(permits().catalog), get, decide, ...other)).toMatch(/same "permitId"/);
  });
});

describe("two readings of one fact", () => {
  it("pass while they agree", async () => {
    const { catalog, calls } = permits(BOTH);
    const run = await (await open(catalog)).runPlan({ steps: readTwice("a") });
    expect([run.status, releases(calls)]).toEqual(["COMPLETED", ["release a"]]);
  });

  it("fail the run if they differ when they are made again after a wait", async () => {
    const { catalog, calls, behave } = permits({ ...BOTH, policies: [] });
    const rumo = await open(catalog);
    const { runId, confirmation } = await rumo.runPlan({ steps: readTwice("a") });
    let holder = 0;
    behave.set("get", () => ({ id: "a", approved: true, holder: holder++ }));
    const run = await rumo.approve(runId, { fingerprint: confirmation?.fingerprint ?? "" });
    expect([run.error?.message, releases(calls)]).toEqual([expect.stringMatching(/"permit" has two values/), []]);
  });

  it("are refused if they ask different things", async () => {
    const rumo = await open(permits(BOTH).catalog);
    expect(await problemsOf(rumo, ...readTwice("b"))).toMatch(/same "permit"/);
    expect(await problemsOf(rumo, ...readTwice("a", "getCached"))).toMatch(/same "permit"/);
  });
});
