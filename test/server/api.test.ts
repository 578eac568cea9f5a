import { validate } from "@readme/openapi-parser";
import { describe, expect, it, onTestFinished } from "vitest";
import { createRumo } from "../../src/rumo.js";
import { eventListSchema, planningSchema, runListSchema, runSchema } from "../../src/runs/answers.js";
import { tempProject } from "../support/cli.js";
import { approve, bearer, eventually, PATIENTLY, Plant, refusalOf, serve, start, statusOf } from "./harness.js";

describe("the HTTP API", () => {
  it("plans, runs and approves, and answers as its description says", async () => {
    const plant = new Plant();
    const site = await serve({ catalog: plant.catalog(), publicUrl: "https://rumo.example/ops/" });
    const [ana, bia] = [await site.as("ana", ["technician"]), await site.as("bia", ["supervisor"])];
    expect(planningSchema.parse(await ana.plan("release", { input: { id: "p1" } })).status).toBe("PLANNED");
    expect((await ana.simulate("release", { input: { id: "p1" } })).mode).toBe("SIMULATION");

    const run = await start(ana, "release");
    expect(runSchema.parse(run).confirmation?.url).toBe(`https://rumo.example/ops/#/runs/${run.runId}`);
    expect(plant.writes).toEqual([]);
    expect(await statusOf(bia.approve(run.runId, { fingerprint: "stale" }))).toBe(409);
    const outcomes = await Promise.allSettled([approve(bia, run), approve(bia, run), approve(bia, run)]);
    const statuses = outcomes.map((each) => (each.status === "fulfilled" ? each.value.status : each.reason.status));
    expect(statuses.sort()).toEqual([409, 409, "COMPLETED"]);
    expect(plant.writes).toEqual(["p1"]);

    expect(runListSchema.parse(await bia.runs()).runs).toHaveLength(1);
    expect(eventListSchema.parse(await bia.events(run.runId)).events.at(-1)?.type).toBe("PLAN_COMPLETED");
    expect(await bia.explain(run.runId)).toMatchObject({ reproduction: { reproduced: true } });
    const description = await (await fetch(`${site.url}/openapi.json`)).json();
    expect(await validate(description)).toMatchObject({ valid: true });
  });

  it("answers a start at once, and tells why there is no plan", async () => {
    const plant = new Plant();
    const ana = await (await serve({ catalog: plant.catalog() })).as("ana");
    const letGo = plant.hold("slow");
    const { runId, status } = await ana.run("look", { input: { id: "slow" } });
    expect(status).toBe("RUNNING");
    letGo();
    expect((await ana.show(runId, PATIENTLY)).status).toBe("COMPLETED");
    expect(await refusalOf(start(ana, "release"))).toMatchObject({ status: 422, planning: { status: "DENIED" } });
  });

  it("validates and runs a plan from elsewhere", async () => {
    const ana = await (await serve({ catalog: new Plant().catalog() })).as("ana");
    const wrong = { steps: [{ capabilityId: "nothing" }] };
    expect((await ana.validate(wrong)).problems[0]?.code).toBe("UNKNOWN_CAPABILITY");
    expect(await statusOf(ana.runPlan(wrong))).toBe(422);
    const run = await ana.runPlan({ steps: [{ capabilityId: "look", input: { id: "p9" } }] }, PATIENTLY);
    expect(run.outputs).toEqual({ record: { id: "p9" } });
  });

  it("takes a key exactly as the library does, or refuses it", async () => {
    const catalog = new Plant().catalog();
    const site = await serve({ catalog });
    const ana = await site.as("ana", ["technician"]);
    const library = await createRumo({ catalog, db: site.db });
    onTestFinished(() => library.close());
    const input = { id: "p1" };
    for (const key of ["plain", "inv-1 ", "fatura-joão", "☃\n"]) {
      const { runId } = await library.run("release", {
        input,
        key,
        tenant: "acme",
        user: "ana",
        roles: ["technician"],
      });
      expect((await ana.run("release", { input, key })).runId).toBe(runId);
    }
    for (const options of [{ key: null }, { key: 5 }, { key: { id: 1 } }, { key: "" }, { goal: "other" }])
      await expect(ana.run("release", { input, ...options } as never)).rejects.toMatchObject({ status: 400 });
    await expect(ana.cancel("some-run", null as never)).rejects.toMatchObject({ code: "INVALID_OPTION" });
    for (const [header, key] of [["joão"], ["a", "b"]]) {
      const headers = { ...bearer(ana.key), "content-type": "application/json", "idempotency-key": header };
      const body = JSON.stringify({ goal: "release", input, key });
      const refusal = await fetch(`${site.url}/v1/runs`, { method: "POST", headers, body });
      expect([refusal.status, await refusal.text()]).toEqual([400, expect.stringContaining("Idempotency-Key")]);
    }
  });

  it("starts one run for an idempotency key, in each tenant", async () => {
    const plant = new Plant();
    const site = await serve({ catalog: plant.catalog() });
    const [ana, rival] = [await site.as("ana"), await site.as("ana", [], { tenant: "rival" })];
    const request = { input: { id: "p1" }, key: "k", ...PATIENTLY };
    const runs = await Promise.all([ana, ana, ana, ana, rival].map((client) => client.run("send", request)));
    expect(new Set(runs.map((run) => run.runId)).size).toBe(2);
    expect(plant.writes).toEqual(["p1", "p1"]);
    expect(await statusOf(ana.run("send", { ...request, input: { id: "p2" } }))).toBe(409);
  });

  it("pages runs and events", async () => {
    const ana = await (await serve({ catalog: new Plant().catalog() })).as("ana");
    const ids = [];
    for (const id of ["a", "b", "c"]) ids.unshift((await start(ana, "look", id)).runId);
    const first = await ana.runs({ limit: 2 });
    const second = await ana.runs({ limit: 2, cursor: first.next });
    expect([...first.runs, ...second.runs].map((run) => run.runId)).toEqual(ids);
    expect(second.next).toBeUndefined();
    const page = await ana.events(ids[0] ?? "", { after: 1, limit: 2 });
    expect([page.events.map((event) => event.position), page.next]).toEqual([[2, 3], 3]);
  });

  it("keeps every digit of a big integer", async () => {
    const plant = new Plant();
    const ana = await (await serve({ catalog: plant.catalog() })).as("ana");
    const run = await ana.run("look", { input: { id: 9007199254740993n }, ...PATIENTLY });
    expect(plant.reads).toEqual([9007199254740993n]);
    expect(run.outputs).toEqual({ record: { id: "9007199254740993" } });
  });

  it("streams the events of a run that another process drives, and resumes after Last-Event-ID", async () => {
    const catalog = new Plant().catalog();
    const site = await serve({ catalog });
    const ana = await site.as("ana", ["technician"]);
    const { runId, confirmation } = await start(ana, "release");
    const seen: number[] = [];
    const following = (async () => {
      for await (const event of ana.follow(runId, { after: 2 })) seen.push(event.position);
    })();
    await eventually(() => expect(seen).not.toEqual([]));
    const other = await createRumo({ catalog, db: site.db });
    onTestFinished(() => other.close());
    const fingerprint = confirmation?.fingerprint ?? "";
    await other.approve(runId, { tenant: "acme", user: "bia", roles: ["supervisor"], fingerprint });
    await following;
    expect(seen).toEqual((await ana.events(runId, { after: 2 })).events.map((event) => event.position));
    for await (const event of ana.follow(runId, { after: 999 })) expect.unreachable(event.type);
  });

  it("ends a stream when its key is revoked", async () => {
    const site = await serve({ catalog: new Plant().catalog() });
    const [ana, root] = [await site.as("ana"), await site.as("root", ["admin"])];
    const events = ana.follow((await start(root, "note")).runId);
    await events.next();
    await root.revokeKey(ana.keyId);
    const readOn = async (): Promise<void> => {
      while (!(await events.next()).done);
    };
    expect(await statusOf(readOn())).toBe(401);
    expect(site.service.openStreams.get("acme")).toBe(0);
  });

  it("refuses bad requests with a diagnostic, and carries on", async () => {
    const site = await serve({ catalog: new Plant().catalog() });
    const ana = await site.as("ana");
    const nested = (depth: number): string =>
      `{"goal":"look","input":{"id":${"[".repeat(depth - 2)}${"]".repeat(depth - 2)}}}`;
    const large = JSON.stringify({ goal: "x".repeat(2 ** 21) });
    const cases: [RequestInit["body"], number, string?][] = [
      ['{"goal": secret', 400, "MALFORMED_BODY"],
      [Buffer.from([0x22, 0xff, 0x22]), 400, "MALFORMED_BODY"],
      ["null", 400, "INVALID_REQUEST"],
      ["", 400, "INVALID_REQUEST"],
      ['{"goal":"look","input":[]}', 400, "INVALID_REQUEST"],
      ['{"goal":"lok"}', 400, "UNKNOWN_GOAL"],
      ['{"goal":"look","input":{"id":1},"tenant":"rival"}', 400, "UNKNOWN_FIELD"],
      [nested(65), 400, "BODY_TOO_DEEP"],
      [nested(200_000), 400, "BODY_TOO_DEEP"],
      [large, 413, "BODY_TOO_LARGE"],
      [new Blob([large]).stream(), 413, "BODY_TOO_LARGE"],
      [nested(64), 202],
      [JSON.stringify({ goal: "look", input: { id: '\\"['.repeat(99) } }), 202],
    ];
    for (const [body, status, code] of cases) {
      const response = await fetch(`${site.url}/v1/runs`, {
        method: "POST",
        headers: bearer(ana.key),
        body,
        duplex: "half",
      });
      const text = await response.text();
      expect([response.status, JSON.parse(text).error?.diagnostics[0].code]).toEqual([status, code]);
      expect(text).not.toMatch(/secret|\.ts:\d/);
    }
    expect(await statusOf(ana.runs({ limit: 0 }))).toBe(400);
    expect(await statusOf(ana.show("a\0b"))).toBe(400);
    expect(await statusOf(ana.request("PUT", "/v1/runs"))).toBe(405);
    expect(await statusOf(ana.request("GET", "/v1/nothing"))).toBe(404);
    expect((await fetch(`${site.url}/healthz`, { method: "HEAD" })).status).toBe(200);
  });

  it("logs JSON lines with no key and no value", async () => {
    const site = await serve({ catalog: new Plant().catalog() });
    const ana = await site.as("ana");
    await start(ana, "send", "private-value");
    await refusalOf(ana.run("private-value"));
    await refusalOf(ana.runs({ cursor: "private-value" }));
    const lines = site.logged.map((line) => JSON.parse(line));
    expect(lines).toContainEqual(expect.objectContaining({ operation: "startRun", status: 202, user: "ana" }));
    expect(site.logged.join()).not.toMatch(new RegExp(`private-value|${ana.key}`));
  });

  it("serves the console's files under a strict policy, or else a plain page", async () => {
    const folder = tempProject({ "web/index.html": "<p>console", "web/assets/a.js": "1", "beside.txt": "no" });
    const { url } = await serve({ catalog: new Plant().catalog(), consoleFolder: `${folder}/web` });
    const page = await fetch(url);
    expect(await page.text()).toBe("<p>console");
    expect(page.headers.get("content-security-policy")).toMatch(/default-src 'none'; script-src 'self';/);
    expect((await fetch(`${url}/assets/a.js`)).headers.get("content-type")).toMatch(/javascript/);
    expect((await fetch(`${url}/..%2fbeside.txt`)).status).toBe(404);
    const bare = await serve({ catalog: new Plant().catalog(), consoleFolder: `${folder}/none` });
    expect(await (await fetch(bare.url)).text()).toContain("openapi.json");
  });
});
