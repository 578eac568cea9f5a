import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { CatalogDefinition } from "../../src/catalog/definition.js";
import { Progress } from "../../src/cli/progress.js";
import { toJson } from "../../src/cli/terminal/json.js";
import { commandLineFor } from "../../src/cli/terminal/shell.js";
import { bold, render, type Text } from "../../src/cli/terminal/text.js";
import { mermaidView } from "../../src/cli/views/mermaid.js";
import { planView } from "../../src/cli/views/plan.js";
import type { Plan } from "../../src/model/plan.js";
import { createRumo } from "../../src/rumo.js";
import { runCli } from "../support/cli.js";
import { createProject } from "./fixtures.js";

function plain(lines: readonly Text[]): string[] {
  return lines.map((line) => render(line, false).trimEnd());
}

async function planOf(catalog: CatalogDefinition): Promise<Plan> {
  const rumo = await createRumo({ catalog, db: ":memory:" });
  const { selectedPlan, rejectedReasons } = await rumo.plan("main");
  await rumo.close();
  if (selectedPlan === undefined) throw new Error(rejectedReasons.join(" "));
  return selectedPlan;
}

describe("text from outside", () => {
  it("holds no control character once rendered, and survives JSON", () => {
    const text = fc.string({
      unit: fc.oneof(fc.constantFrom(..."\u001b\u009b\r\n\u202e"), fc.string({ unit: "binary" })),
    });
    const property = fc.property(text, (value) => {
      expect(render(bold(value), false)).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(toJson(value)).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(JSON.parse(toJson(value))).toBe(value);
    });
    fc.assert(property, { seed: 1 });
  });

  it("stays a label in Mermaid", async () => {
    const plan = await planOf({
      capabilities: [{ id: 'a"]; click s0 <b>%% direction TB', provides: ["x"] }],
      goals: [{ id: "main", achieve: ["x"] }],
    });
    expect(mermaidView(plan)[1]).toBe('  s0("a#34;#93;#59; click s0 #60;b#62;#37;#37; direction#32;TB<br>100 ms")');
  });
});

it("keeps a database's password out of a printed command", () => {
  expect(commandLineFor({ db: "postgres://ann:secret@localhost/rumo" })("show", "r")).toMatch(
    /rumo show r --db postgres:\/\/ann@localhost\/rumo$/,
  );
});

it("draws a plan as a tree with its critical path", async () => {
  const plan = await planOf({
    capabilities: [
      { id: "first", provides: ["a"], latencyMs: 100 },
      { id: "quick", requires: ["a"], provides: ["b"], latencyMs: 100 },
      { id: "slow", requires: ["a"], provides: ["c"], latencyMs: 200 },
      { id: "last", requires: ["b", "c"], provides: ["d"], latencyMs: 100 },
    ],
    goals: [{ id: "main", achieve: ["d"] }],
  });
  expect(plain(planView(plan, 100))).toEqual([
    "             0 ┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄ 400 ms",
    "  ● first    ████████                          100 ms",
    "  ├─○ quick          ░░░░░░░░                  100 ms",
    "  ● slow             ████████████████          200 ms",
    "  ● last                             ████████  100 ms  joins quick",
  ]);
});

it("shows every side of a branch", async () => {
  const plan = await planOf({
    capabilities: [
      { id: "order.get", provides: ["state"] },
      { id: "order.cancel", provides: ["done"], when: "facts.state == 'pending'", latencyMs: 10 },
      { id: "order.return", provides: ["done"], when: "facts.state == 'delivered'" },
    ],
    goals: [{ id: "main", achieve: ["done"] }],
  });
  const text = plain(planView(plan, 100)).join("\n");
  expect(text).toContain("if facts.state == 'pending' → order.cancel");
  expect(text).toContain("if facts.state == 'delivered' → order.return");
});

it("draws a chain of 5,000 steps within the width", async () => {
  const capabilities = Array.from({ length: 5000 }, (_, n) => ({
    id: `c${n}`,
    requires: [`f${n}`],
    provides: [`f${n + 1}`],
  }));
  const lines = plain(
    planView(await planOf({ capabilities, goals: [{ id: "main", given: ["f0"], achieve: ["f5000"] }] }), 80),
  );
  expect(lines).toHaveLength(5001);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
});

it("keeps live progress to a few lines with thousands of steps", () => {
  const progress = new Progress();
  for (let n = 0; n < 4000; n++) {
    const step = { stepId: `s${n}`, capabilityId: "read", at: n };
    progress.add({ type: "PLAN_STEP_STARTED", ...step, attempt: 1, policies: [], facts: [] });
    if (n < 3000) progress.add({ type: "PLAN_STEP_COMPLETED", ...step, outputs: [] });
  }
  const lines = plain(progress.view(0, 4000));
  expect(lines.length).toBeLessThan(16);
  expect(lines.at(-1)).toBe("  3000 steps done · 1000 under way · 4000 ms");
});

it("colours only when asked to, and never under NO_COLOR", async () => {
  const cwd = createProject().folder;
  expect((await runCli(["plna"], { cwd, env: { FORCE_COLOR: "1" } })).stderr).toContain("\u001b[");
  expect((await runCli(["plna"], { cwd, env: { FORCE_COLOR: "1", NO_COLOR: "1" } })).stderr).not.toContain("\u001b[");
});
