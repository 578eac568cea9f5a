import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { runCli, tempProject } from "../support/cli.js";

const FILES = {
  "rumo.json": {
    capabilities: [{ id: "pay", requires: ["sum"], provides: ["paid"], run: { module: "./pay.mjs#pay" } }],
  },
  "pay.mjs": "export const pay = ({ sum }) => sum;",
  "good.md": 'Here it is:\n```json\n{"steps": [{"capabilityId": "pay", "input": {"sum": 5}}]}\n```',
  "bad.json": { steps: [{ capabilityId: "pai" }] },
  "cut.json": '{"steps": [\n{"capabilityId": "pa',
};

it("validates a file, and creates nothing", async () => {
  const cwd = tempProject(FILES);
  const [good, bad, cut] = await Promise.all([
    runCli(["validate", "good.md"], { cwd }),
    runCli(["validate", "bad.json", "--json"], { cwd }),
    runCli(["validate", "cut.json", "--json"], { cwd }),
  ]);
  expect([good.status, bad.status, cut.status]).toEqual([0, 3, 2]);
  expect(good.stdout).toContain("The plan is valid.");
  expect(bad.json()).toMatchObject({
    valid: false,
    problems: [{ code: "UNKNOWN_CAPABILITY", hint: 'Did you mean "pay"?' }],
  });
  expect(cut.json()).toMatchObject({
    error: { code: "TRUNCATED_JSON", diagnostics: [{ file: "cut.json", line: 2, column: 21 }] },
  });
  expect(existsSync(join(cwd, ".rumo"))).toBe(false);
}, 60_000);

it("runs a plan in place of a goal", async () => {
  const cwd = tempProject(FILES);
  const [good, bad, both] = await Promise.all([
    runCli(["run", "--plan", "good.md", "--yes", "--json"], { cwd }),
    runCli(["run", "--plan", "bad.json", "--json"], { cwd }),
    runCli(["run", "goal", "--plan", "good.md"], { cwd }),
  ]);
  expect([good.status, bad.status, both.status]).toEqual([0, 3, 2]);
  expect(good.json()).toMatchObject({ status: "COMPLETED", outputs: { paid: 5 } });
  expect(bad.json()).toMatchObject({ valid: false, problems: [{ code: "UNKNOWN_CAPABILITY" }] });
}, 60_000);
