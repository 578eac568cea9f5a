import { describe, expect, it } from "vitest";
import { syntheticTasks } from "../../src/demo/synthetic-tasks.js";
import { describePostgres } from "../store/databases.js";
import { SPEC } from "../workers/spec.js";
import { newDb, Plant, refusalOf, serve, start, statusOf } from "./harness.js";

async function textOf(pieces: AsyncIterable<string>): Promise<string> {
  let text = "";
  for await (const piece of pieces) text += piece;
  return text;
}

async function answersAsTheLibraryDoes(db: string): Promise<void> {
  const site = await serve({ catalog: new Plant().catalog(), db });
  const [admin, rival] = [await site.as("ana", ["admin"]), await site.as("rui", ["admin"], { tenant: "rival" })];
  const events = syntheticTasks(Date.now());
  for (let at = 0; at < events.length; at += 1000) await admin.learn.send(events.slice(at, at + 1000));
  await start(admin, "look");
  const { rumo } = site.service;
  const acme = { tenant: "acme" };

  const report = await admin.learn.report();
  expect(report.events).toBeGreaterThan(events.length);
  expect(report).toEqual(JSON.parse(JSON.stringify(await rumo.learn.report(acme))));
  expect(await admin.auditHead()).toEqual(await rumo.auditHead(acme));
  expect((await admin.learn.analyze()).suggestions).not.toEqual([]);

  const exported = await textOf(admin.learn.export());
  expect(exported.trim().split("\n")).toHaveLength(report.events);
  expect(exported).toBe(await textOf(rumo.learn.export(acme)));
  expect(await textOf(rival.learn.export())).toBe("");
  expect(await statusOf(admin.learn.task("no-such-task"))).toBe(404);
}

const HISTORY = "answers about a tenant's history as the library does";

describe("task memory over HTTP", () => {
  it(HISTORY, () => answersAsTheLibraryDoes(newDb()));
  it(`${HISTORY}, in memory`, () => answersAsTheLibraryDoes(":memory:"));

  it("leaves export and retention to an administrator, and names a bad period", async () => {
    const site = await serve({ catalog: new Plant().catalog() });
    const [admin, user] = [await site.as("ana", ["admin"]), await site.as("bia")];
    expect(await statusOf(textOf(user.learn.export()))).toBe(403);
    expect(await statusOf(user.learn.retention({ keepMs: 0 }))).toBe(403);
    const refusal = await refusalOf(textOf(admin.learn.export({ since: "soon" })));
    expect(refusal).toMatchObject({ status: 400, message: expect.stringContaining("since") });
    await admin.learn.retention({ keepMs: 86_400_000 });
    expect(await user.learn.retention()).toEqual({ keepMs: 86_400_000 });
  });
});

describePostgres("task memory over HTTP", (newDatabase) => {
  it(HISTORY, async () => answersAsTheLibraryDoes(await newDatabase()));
});

describe("the worker gates over HTTP", () => {
  it("judge a spec, and keep the registry for one tenant", async () => {
    const site = await serve({ catalog: new Plant().catalog() });
    const [{ agents }, rival] = [await site.as("ana"), await site.as("rui", [], { tenant: "rival" })];
    const report = { runId: "w1", touchedFiles: SPEC.files, outputBytes: 10 };
    expect((await agents.readiness({ ...SPEC, agents: 2 })).blockers).toEqual(["single-agent-only"]);
    expect((await agents.plan({ ...SPEC, files: ["rumo.yaml"] })).blockers).toEqual(["file-protected"]);

    expect((await agents.register(SPEC)).decision).toBe("dry-run");
    expect((await agents.outcome(report)).blockers).toContain("run-unknown");
    await agents.register({ ...SPEC, state: "completed" }, { apply: true });
    expect((await agents.outcome(report)).contractDecision).toBe("pass");
    expect((await rival.agents.outcome(report)).blockers).toContain("run-unknown");
  });
});
