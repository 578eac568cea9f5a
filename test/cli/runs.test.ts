import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, it } from "vitest";
import type { Run } from "../../src/model/run.js";
import { CLI, runCli, tempProject } from "../support/cli.js";
import { createProject } from "./fixtures.js";

it("waits without a terminal, and prints an approve command that works as it stands", async () => {
  const project = createProject();
  const scope = ["--user", "a'b $(touch x)", "--tenant", "t; 1", "--db", "my runs.db"];
  const waiting = await project.rumo("run", "save", "--input", "note=a=\u001b[2Jb", ...scope);
  expect(waiting.status).toBe(4);
  expect(waiting.stdout).toContain("Save a=\\u001b[2Jb");
  expect(waiting.stdout).not.toContain("\u001b");
  expect(project.calls()).toEqual([]);

  const command = /^ *rumo approve .*$/m.exec(waiting.stdout)?.[0];
  const script = `rumo() { "$NODE" "$CLI" "$@"; }; ${command} --json`;
  const env = { ...process.env, NODE: process.execPath, CLI };
  const approved = execFileSync("sh", ["-c", script], { cwd: project.folder, env, encoding: "utf8" });
  expect(JSON.parse(approved)).toMatchObject({ status: "COMPLETED", user: "a'b $(touch x)", tenant: "t; 1" });
  expect(project.calls()).toEqual(["save a=\u001b[2Jb"]);
});

it("starts one run for a key", async () => {
  const project = createProject();
  const args = ["run", "save", "--input", "note=a", "--key", "k", "--context", "intent=save", "--yes", "--json"];
  const first = await project.rumo(...args);
  const second = await project.rumo(...args);
  expect([first.status, second.status]).toEqual([0, 0]);
  expect(second.json().runId).toBe(first.json().runId);
  expect(project.calls()).toEqual(["save a"]);
});

it.each(["reject", "cancel"])("%s ends a waiting run with exit 1 and no write", async (command) => {
  const project = createProject();
  const { runId } = (await project.rumo("run", "save", "--input", "note=a", "--json")).json<Run>();
  const ended = await project.rumo(command, runId, "--reason", "No.", "--json");
  expect(ended.status).toBe(1);
  expect(ended.json<Run>()).toMatchObject({ status: "CANCELLED", writes: [] });
  expect(project.calls()).toEqual([]);
});

it("asks again after a corrected input", async () => {
  const project = createProject();
  const first = (await project.rumo("run", "save", "--input", "note=a", "--json")).json<Run>();
  const second = await project.rumo("signal", first.runId, "user_correction", "--input", "note=b", "--json");
  expect(second.status).toBe(4);
  expect(second.json<Run>().confirmation?.writes[0]?.input).toEqual({ note: "b" });
  const stale = await project.rumo("approve", first.runId, "--fingerprint", first.confirmation?.fingerprint ?? "");
  expect(stale.status).toBe(1);
  expect(project.calls()).toEqual([]);
});

it("keeps an answer as text where the question asks for text", async () => {
  const project = createProject();
  const asked = await project.rumo("run", "ask", "--json");
  expect(asked.status).toBe(4);
  const answered = await project.rumo("answer", asked.json<Run>().runId, "42", "--json");
  expect(answered.json<Run>()).toMatchObject({ status: "COMPLETED", outputs: { askDone: "42" } });
});

it("settles a write in doubt without sending it again", async () => {
  const project = createProject();
  const doubtful = await project.rumo("run", "broken", "--yes");
  expect(doubtful.status).toBe(4);
  expect(doubtful.stdout).not.toContain("\u001b");
  const [, runId = "", fingerprint = ""] = /rumo settle (\S+) DECISION --fingerprint (\S+)/.exec(doubtful.stdout) ?? [];
  const verdict = ["settle", runId, "APPLIED", "--reason", "It is there.", "--result", "7", "--fingerprint"];
  expect((await project.rumo(...verdict, "0".repeat(32))).stderr).toContain("settled or replaced");
  const settled = await project.rumo(...verdict, fingerprint, "--json");
  expect(settled.json<Run>()).toMatchObject({ status: "COMPLETED", outputs: { brokenDone: 7 } });
  expect(project.calls()).toEqual(["broken"]);
});

it.each(["plan", "run", "simulate"])("%s exits 3 where there is no plan", async (command) => {
  const result = await createProject().rumo(command, "double", "--input", "amount=1", "--down", "double", "--json");
  expect(result.status).toBe(3);
  expect(result.stdout).toContain('"status": "NO_PLAN"');
});

it("simulates without writing", async () => {
  const project = createProject();
  const result = await project.rumo("simulate", "save", "--input", "note=a", "--json");
  expect(result.status).toBe(0);
  expect(result.json().mode).toBe("SIMULATION");
  expect(project.calls()).toEqual([]);
});

it("looks back with a broken catalog, or with none", async () => {
  const project = createProject();
  const run = (await project.rumo("run", "double", "--input", "amount=21", "--json")).json<Run>();
  expect(run.outputs).toEqual({ doubled: 42 });
  writeFileSync(join(project.folder, "rumo.json"), "{ broken");
  expect((await project.rumo("runs", "--status", "completed")).stdout).toContain(run.runId);
  expect((await project.rumo("events", run.runId)).stdout).toContain("PLAN_COMPLETED");
  expect((await project.rumo("explain", run.runId)).stdout).toContain("double");
  const daily = await project.rumo("metrics", "--since", "1h", "--every", "day");
  expect(daily.stdout).toMatch(/Over time\n.*\n.* 1 +100\.0% +0\.0% /);
  expect((await project.rumo("metrics", "--until", "1h", "--json")).json()).toMatchObject({ runs: 0 });
  expect((await project.rumo("metrics", "--every", "year")).status).toBe(2);
  expect((await project.rumo("show", run.runId, "--tenant", "other")).status).toBe(1);

  const db = join(project.folder, ".rumo", "rumo.db");
  expect((await runCli(["show", run.runId, "--db", db, "--json"], { cwd: tempProject() })).json()).toEqual(run);
});

it("verifies the journal after an erasure, but not after an edit", async () => {
  const project = createProject();
  const { runId } = (await project.rumo("run", "double", "--input", "amount=21", "--json")).json<Run>();
  const head = (await project.rumo("audit", "head")).stdout.trim();
  expect((await project.rumo("erase", runId, "--json")).json()).toEqual({ erased: [runId] });
  expect((await project.rumo("audit", "verify", "--head", head)).status).toBe(0);

  const database = new Database(join(project.folder, ".rumo", "rumo.db"));
  expect(database.prepare("DELETE FROM events WHERE position - earlier = 1").run().changes).toBe(1);
  database.close();
  const report = await project.rumo("audit", "verify");
  expect(report.status).toBe(1);
  expect(report.stdout).toContain(runId);
});
