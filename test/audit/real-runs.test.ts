import { expect, it, onTestFinished } from "vitest";
import { auditHead } from "../../src/audit/checkpoint.js";
import { metrics } from "../../src/audit/metrics.js";
import { auditVerify } from "../../src/audit/verify.js";
import type { CatalogDefinition } from "../../src/catalog/definition.js";
import { Refused } from "../../src/model/failure.js";
import type { Run } from "../../src/model/run.js";
import { createRumo } from "../../src/rumo.js";
import { describeStores, open } from "../store/databases.js";

const POLICY = `
  permit (principal, action, resource) when { context.effect == "read" };
  @confirm("") permit (principal, action, resource) when { context.effect != "read" };
  @confirm("supervisor") permit (principal, action == Action::"release", resource);`;

/** A permit's id says which of its calls go wrong, each once. */
function catalog(): CatalogDefinition {
  const failed = new Set<string>();
  const handler = (name: string, error: Error) => async (input: Record<string, unknown>) => {
    const key = `${name} ${input.id}`;
    if (!String(input.id).includes(name) || failed.has(key)) return { ok: true };
    failed.add(key);
    throw error;
  };
  const read = { effect: "read", requires: ["id"] } as const;
  const write = { resource: "permit/${facts.id}" } as const;
  const [refusal, crash] = [new Refused("No."), new Error("Lost.")];
  return {
    policies: [{ text: POLICY }],
    capabilities: [
      { id: "get", ...read, provides: ["permit"], latencyMs: 10, run: handler("get", refusal) },
      { id: "getSlowly", ...read, provides: ["permit"], latencyMs: 500, run: handler("never", refusal) },
      { id: "check", ...read, provides: ["checked"], run: handler("check", refusal) },
      { id: "list", effect: "read", provides: ["ids"], run: async () => ["a", "b-refuse", "c"] },
      {
        id: "unhold",
        ...write,
        effect: "write",
        requires: ["id"],
        provides: ["unheld"],
        run: handler("never", refusal),
      },
      {
        id: "hold",
        ...write,
        effect: "compensatable",
        compensation: "unhold",
        requires: ["id", "permit"],
        provides: ["held"],
        run: handler("hold", crash),
      },
      {
        id: "release",
        ...write,
        effect: "irreversible",
        verify: "check",
        requires: ["id", "held"],
        provides: ["released"],
        run: async (input: Record<string, unknown>) =>
          handler("refuse", refusal)(input).then(() => handler("lose", crash)(input)),
      },
    ],
    goals: [
      { id: "release", inputs: ["id"], achieve: ["released"] },
      { id: "releaseAll", each: { in: "ids", with: { id: "item" }, goal: "release" } },
    ],
  };
}

describeStores("real runs", (newDatabase) => {
  it("verify, and are all safe, through replans, doubt, review, compensation and items", async () => {
    const db = await newDatabase();
    const rumo = await createRumo({ catalog: catalog(), db });
    onTestFinished(() => rumo.close());
    const supervisor = { user: "bo", roles: ["supervisor"] };
    const carryOn = async (run: Run): Promise<Run> => {
      if (run.status === "REQUIRES_REVIEW")
        return carryOn(await rumo.settle(run.runId, { ...supervisor, decision: "retry", reason: "Not there." }));
      if (run.confirmation === undefined) return run;
      return carryOn(await rumo.approve(run.runId, { ...supervisor, fingerprint: run.confirmation.fingerprint }));
    };
    const waiting = await Promise.all([
      ...["plain", "get", "hold", "lose", "check", "refuse"].map((id) =>
        rumo.run("release", { user: "ana", input: { id } }),
      ),
      rumo.run("releaseAll", { user: "ana" }),
    ]);
    const store = await open(db);
    const head = await auditHead(store);
    const ended = await Promise.all(waiting.map(carryOn));

    expect(ended.slice(0, 6).map((run) => run.status)).toEqual([...Array(5).fill("COMPLETED"), "FAILED"]);
    expect(ended[5]?.writes).toMatchObject([{ capabilityId: "hold", outcome: "compensated" }]);
    expect(ended[6]?.totals).toMatchObject({ completed: 2, failed: 1 });
    expect(await auditVerify(store, { head })).toMatchObject({ problems: [], runs: 7 });
    expect(await metrics(store, "default")).toMatchObject({
      runs: 7,
      corruptRuns: 0,
      findings: [],
      planning: { fallbackRate: 1 / 7 },
    });
    expect(await store.erase("default", {})).toHaveLength(7);
    expect((await auditVerify(store, { head })).problems).toEqual([]);
  }, 30_000);
});
