import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { PlanningResult } from "../../src/model/planning.js";
import { runCli, tempProject } from "../support/cli.js";
import { createProject, errorOf } from "./fixtures.js";

describe("bad usage", () => {
  it.each([
    [[], "Name a command"],
    [["audit"], "Name a command"],
    [["plna"], "Unknown command 'plna'"],
    [["plan"], "goal"],
    [["plan", "g", "--objective", "fast"], "MINIMIZE_LATENCY"],
    [["plan", "g", "--min-confidence", "95"], "from 0 to 1"],
    [["run", "g", "--tenant", ""], "must not be empty"],
    [["approve", "r", "--yes"], "--fingerprint"],
    [["approve", "r", "--fingerprint", "f", "--input", "a=1"], "--input"],
    [["erase"], "--older-than"],
    [["simulate", "g", "--fact", "a=@missing.json"], "missing.json"],
    [["check"], "no rumo.yaml"],
    [["runs", "-f", "mistyped.yaml"], "mistyped.yaml"],
  ])("%j exits 2 with one error document", async (args, cause) => {
    const result = await runCli([...args, "--json"], { cwd: tempProject() });
    expect(result.status).toBe(2);
    expect(errorOf(result).message).toContain(cause);
    expect(errorOf(result).diagnostics).toHaveLength(1);
  });

  it("tells a person on standard error, with a suggestion", async () => {
    const result = await runCli(["plan", "g", "--objectiv", "x"]);
    expect(result).toMatchObject({ status: 2, stdout: "" });
    expect(result.stderr).toContain("Did you mean --objective?");
  });

  it.each([
    [["--input", "amount"], "name=value"],
    [["--input", "amount=1", "--input", "amount=2"], "twice"],
    [["--input", "amount=many"], "amount"],
  ])("refuses the inputs %j", async (args, cause) => {
    const result = await createProject().rumo("plan", "double", ...args, "--json");
    expect(result.status).toBe(2);
    expect(errorOf(result).message).toContain(cause);
  });
});

it("prints help and its version", async () => {
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  expect(await runCli(["--version"])).toMatchObject({ status: 0, stdout: `${version}\n` });
  const help = await runCli(["--json", "audit", "verify", "--help"]);
  expect(help.json().help).toContain("--head");
});

it("takes options before or after the command, and enums in any case", async () => {
  const args = ["--json", "--user", "run", "--objective", "minimize-cost", "plan", "--input=amount=2", "double"];
  const result = await createProject().rumo(...args, "--max-risk", "low");
  expect(result.json<PlanningResult>().selectedPlan).toMatchObject({
    objective: "MINIMIZE_COST",
    bounds: { maxRisk: "LOW" },
  });
});

it("reports every problem of a catalog with its place", async () => {
  const cwd = tempProject({ "rumo.yaml": "capabilities:\n  - id: a\n    provdes: [x]\n  - id: b\n    risk: huge\n" });
  const result = await runCli(["check", "--json"], { cwd });
  expect(result.status).toBe(2);
  expect(errorOf(result).diagnostics.map(({ line }) => line)).toEqual([3, 5]);
  expect((await runCli(["check"], { cwd })).stderr).toMatch(/rumo\.yaml:3.*\n.*provides/);
});

it("creates no file to plan or to look back", async () => {
  const project = createProject();
  expect((await project.rumo("plan", "save", "--input", "note=a")).status).toBe(0);
  expect((await project.rumo("runs", "--json")).json()).toEqual({ runs: [] });
  expect((await project.rumo("show", "nothing")).status).toBe(1);
  expect(readdirSync(project.folder).sort()).toEqual(["handlers.mjs", "rumo.json"]);
});

it("starts a project that runs at once, and never overwrites it", async () => {
  const cwd = tempProject({ ".gitignore": "mine\n" });
  expect((await runCli(["init"], { cwd })).status).toBe(0);
  expect((await runCli(["check", "--json"], { cwd })).json()).toEqual({ valid: true, diagnostics: [] });
  expect((await runCli(["run", "greet", "--yes"], { cwd })).status).toBe(0);
  expect(readFileSync(join(cwd, "guestbook.txt"), "utf8")).toBe("Hello, world!\n");
  expect(readFileSync(join(cwd, ".gitignore"), "utf8")).toBe("mine\n");

  const other = tempProject({ "handlers.mjs": "// mine" });
  expect((await runCli(["init", other])).status).toBe(2);
  expect(readFileSync(join(other, "handlers.mjs"), "utf8")).toBe("// mine");
  expect(existsSync(join(other, "rumo.yaml"))).toBe(false);
});
