import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { checkCatalog, findCatalog, loadCatalog } from "../../src/catalog/load.js";
import { sharedPath } from "../support/shared-data.js";
import { capabilityOf, loadYaml, project } from "./fixtures.js";

describe("defaults and friendly forms", () => {
  it("needs only an id", async () => {
    const catalog = await loadCatalog({ capabilities: [{ id: "a" }] });
    expect(capabilityOf(catalog, "a")).toMatchObject({
      version: "1",
      origin: "a",
      effect: "read",
      latencyMs: 100,
      cost: 0,
      risk: "LOW",
      idempotent: true,
      timeoutMs: 30_000,
      retry: { attempts: 3 },
    });
  });

  it.each([
    ["{ expr: 1 }", "read"],
    ["{ human: Why }", "read"],
    ["{ http: { url: 'http://localhost' } }", "read"],
    ["{ http: { url: 'http://localhost', method: head } }", "read"],
    ["{ http: { url: 'http://localhost', method: Delete } }", "write"],
    ["{ command: [sleep, 1] }", "write"],
  ])("takes the effect of %s to be %s", async (run, effect) => {
    const catalog = await loadYaml(`capabilities: [{ id: a, run: ${run} }]`);
    expect(capabilityOf(catalog, "a")).toMatchObject({ effect, idempotent: effect === "read" });
  });

  it("takes a capability whose only handler is a batch that writes to be a write", async () => {
    const catalog = await loadYaml("capabilities: [{ id: a, batch: { maxSize: 2, run: { command: [x] } } }]");
    expect(capabilityOf(catalog, "a").effect).toBe("write");
  });

  it("raises an irreversible step to HIGH and reads enums in any case", async () => {
    const catalog = await loadYaml(`
capabilities:
  - { id: a, effect: IRREVERSIBLE, risk: low, verify: false }
  - { id: b, effect: Irreversible, risk: critical, verify: false }
goals: [{ id: g, achieve: [], objective: minimize_cost, onFailure: Review }]`);
    expect([...catalog.capabilities.values()].map(({ risk }) => risk)).toEqual(["HIGH", "CRITICAL"]);
    expect(catalog.goals.get("g")).toMatchObject({ objective: "MINIMIZE_COST", onFailure: "review" });
  });

  it.each([
    ["Link", { by: "link" }],
    ["result.next", { by: "url", url: "result.next" }],
    ["{ cursor: result.after, param: c }", { by: "cursor", cursor: "result.after", param: "c" }],
    ["{ page: p }", { by: "page", param: "p", start: 1 }],
    ["{ page: p, start: 0 }", { by: "page", param: "p", start: 0 }],
  ])("reads next: %s", async (written, next) => {
    const catalog = await loadYaml(
      `capabilities: [{ id: a, run: { http: { url: "http://localhost", ok: [2XX, "404"], next: ${written} } } }]`,
    );
    expect(capabilityOf(catalog, "a").run).toMatchObject({ next, ok: ["2xx", 404] });
  });

  it("reads windows, services, templates, agents and tenants", async () => {
    const catalog = await loadYaml(`
capabilities:
  - id: a
    version: 1.10
    available:
      validFrom: 2030-01-01T09:00:00-03:00
      validUntil: 2030-01-31
      hours: { timeZone: America/Sao_Paulo, days: [Mon], from: 8:00, to: 18:00 }
services:
  - { id: s, url: "\${env.URL}", auth: { bearer: "\${env.TOKEN}" } }
templates:
  - { id: part, steps: [a] }
  - { id: whole, version: 2, steps: [part, a] }
agents: [{ id: x, version: 2.0 }]
tenants: [{ id: t, env: { URL: "\${env.T_URL}" }, prefer: "a*", agentVersions: { x: 2.0 } }]
constraints:`);
    expect(capabilityOf(catalog, "a").version).toBe("1.10");
    expect(capabilityOf(catalog, "a").available).toEqual({
      validFrom: Date.UTC(2030, 0, 1, 12),
      validUntil: Date.UTC(2030, 1, 1) - 1,
      hours: { timeZone: "America/Sao_Paulo", days: ["mon"], from: "08:00", to: "18:00" },
    });
    expect(catalog.services.get("s")?.auth).toEqual({ kind: "bearer", token: "${env.TOKEN}" });
    expect(catalog.templates[1]).toMatchObject({ version: "2", steps: [{ template: "part" }, { capability: "a" }] });
    expect(catalog.tenants.get("t")).toMatchObject({ prefer: ["a*"], agentVersions: { x: "2.0" } });
    expect(catalog.warnings).toEqual([]);
  });

  it("makes an `each` goal achieve its list and what `with` reads", async () => {
    const catalog = await loadYaml(`
goals:
  - { id: one, inputs: [id, site], achieve: [id] }
  - { id: all, inputs: [list, place], each: { in: list, with: { id: item.id, site: facts.place }, goal: one } }`);
    expect(catalog.goals.get("all")?.achieve).toEqual([{ fact: "list" }, { fact: "place" }]);
  });
});

describe("the facts that a capability reads", () => {
  it("sorts them into needs, call facts and guard facts", async () => {
    const catalog = await loadYaml(`
capabilities:
  - id: a
    requires: [r]
    optional: [o]
    provides: [p]
    run: { http: { method: POST, url: "\${env.U}/\${facts.url}", query: { o: "\${facts.o}" } } }
    resource: "x/\${facts.res}"
    summary: "\${facts.sum}"
    context: { c: facts.ctx }
    when: facts.when
    skipWhen: facts.skip
    expect: result.x == facts.exp && facts.p.ok
    extract: { p: facts.ext }
constraints:
  - { id: g, before: a, expression: facts.guard && facts.o, message: "\${facts.msg}" }`);
    const a = capabilityOf(catalog, "a");
    expect(a.needs.toSorted()).toEqual(["ctx", "exp", "ext", "guard", "msg", "r", "res", "skip", "sum", "url", "when"]);
    expect(a.callFacts.toSorted()).toEqual(["ctx", "o", "r", "res", "sum", "url"]);
    expect(a.guardFacts.toSorted()).toEqual(["ctx", "guard", "msg", "o", "skip", "when"]);
    expect(a).toMatchObject({ optional: ["o"], inputs: ["r", "o"], outputs: ["p"], readsPrincipal: false });
  });

  it("knows which results depend on who asks", async () => {
    const catalog = await loadCatalog({
      services: [{ id: "s", url: "http://localhost", headers: { "x-user": "${principal.user}" } }],
      capabilities: [
        { id: "expression", run: { expr: "principal.user" } },
        { id: "service", run: { http: { service: "s" } } },
        { id: "code", run: () => 1 },
        { id: "impersonal code", run: () => 1, readsPrincipal: false },
        { id: "cannot be denied", run: { expr: "principal.user" }, readsPrincipal: false },
      ],
    });
    const impersonal = [...catalog.capabilities.values()].filter(({ readsPrincipal }) => !readsPrincipal);
    expect(impersonal.map(({ id }) => id)).toEqual(["impersonal code"]);
  });

  it("passes guards down fallbacks, around a loop too, and treats only * and ? as special", async () => {
    const catalog = await loadYaml(`
capabilities:
  - { id: "pay.[a]", effect: write, fallbackFor: third }
  - { id: second, effect: write, fallbackFor: "pay.[a]" }
  - { id: third, effect: write, fallbackFor: second }
  - { id: payXa, effect: write }
constraints: [{ id: g, before: "pa?.[*]", expression: facts.ok }]`);
    expect([...catalog.capabilities.values()].map(({ needs }) => needs)).toEqual([["ok"], ["ok"], ["ok"], []]);
  });

  it("treats __proto__ as an ordinary name", async () => {
    const catalog = await loadYaml(`
pools: [{ id: __proto__, capacity: 2 }]
facts: [{ id: __proto__, schema: { type: string } }]
capabilities:
  - { id: __proto__, provides: [__proto__], uses: { __proto__: 1 }, extract: { __proto__: result } }
  - { id: b, use: __proto__, as: { __proto__: constructor } }`);
    const first = capabilityOf(catalog, "__proto__");
    expect([Object.entries(first.uses), Object.entries(first.extract ?? {})]).toEqual([
      [["__proto__", 1]],
      [["__proto__", "result"]],
    ]);
    expect(capabilityOf(catalog, "b").provides).toEqual(["constructor"]);
    expect(catalog.checkFact("__proto__", 1)).toBe("must be string");
  });
});

describe("several files", () => {
  it("includes each file once, relative to the one that names it, and patches", async () => {
    const file = project({
      "rumo.yaml":
        "include: [api/a.yaml, api/b.json]\nlimits: { blastRadius: { records: 5 } }\ncapabilities: [{ patch: a, cost: 7, dryRun: { module: ./dry.mjs } }]",
      "dry.mjs": "export default () => 1;",
      "api/a.yaml": "include: b.json\ncapabilities: [{ id: a, cost: 1, latencyMs: 5, run: { module: ./h.mjs#f } }]",
      "api/b.json": '{ "capabilities": [{ "id": "b" }], "limits": { "blastRadius": { "systems": 1, "records": 9 } } }',
      "api/h.mjs": "export const f = () => 1;",
    });
    const catalog = await loadCatalog(file);
    expect(capabilityOf(catalog, "a")).toMatchObject({
      cost: 7,
      latencyMs: 5,
      run: { path: join(dirname(file), "api/h.mjs"), exportName: "f" },
      dryRun: { path: join(dirname(file), "dry.mjs"), exportName: "default" },
    });
    expect(catalog.limits.blastRadius).toEqual({ systems: 1, records: 5 });
    expect([catalog.file, findCatalog(dirname(file)), findCatalog(join(dirname(file), "api"))]).toEqual([
      file,
      file,
      undefined,
    ]);
  });

  it("reports a patch's mistake in the patch's file, and an include cycle", async () => {
    const file = project({
      "rumo.yaml": "include: a.yaml\ncapabilities:\n  - patch: a\n    after: nothing",
      "a.yaml": "capabilities: [{ id: a }]\ninclude: rumo.yaml",
    });
    expect((await checkCatalog(file)).diagnostics).toMatchObject([
      { code: "INCLUDE_CYCLE", line: 2 },
      { code: "UNKNOWN_CAPABILITY", file, line: 4 },
    ]);
  });

  it.each([
    [
      "rumo.ts",
      'enum Id { A = "a" }\nexport default { capabilities: [{ id: Id.A as string, run: (): number => 1 }] };',
    ],
    ["rumo.mjs", 'export default { capabilities: [{ id: "a", run: () => 1 }] };'],
  ])("loads the default export of %s", async (name, text) => {
    const catalog = await loadCatalog(project({ [name]: text }));
    expect(capabilityOf(catalog, "a").run?.kind).toBe("function");
  });
});

describe("long chains", () => {
  const ids = Array.from({ length: 10_000 }, (_, index) => `c${index}`);

  it("overflow no stack", async () => {
    const catalog = await loadCatalog({
      capabilities: [
        ...ids.map((id, index) => ({
          id,
          effect: "write" as const,
          requires: [`f${index}`],
          provides: [`f${index + 1}`],
          fallbackFor: ids[index - 1],
        })),
        ...ids.map((id, index) => ({ id: `alias-${id}`, use: ids[index + 1] ? `alias-${ids[index + 1]}` : "c0" })),
      ],
      templates: ids.map((id, index) => ({ id: `t-${id}`, steps: [ids[index + 1] ? `t-${ids[index + 1]}` : "c0"] })),
      constraints: [{ id: "g", before: "c0", expression: "true" }],
      goals: [{ id: "main", given: ["f0"], achieve: ["f10000"] }],
    });
    expect(capabilityOf(catalog, "c9999").guards).toHaveLength(1);
    expect(capabilityOf(catalog, "alias-c0").origin).toBe("c0");
    expect(catalog.warnings).toEqual([]);
  }, 60_000);
});

const data = sharedPath("data");
const example = sharedPath("examples/work-permit.yaml");

describe.skipIf(data === undefined || example === undefined)("public catalogs", () => {
  it("loads the work permit with no warning", async () => {
    const catalog = await loadCatalog(example ?? "");
    expect(catalog.warnings).toEqual([]);
    expect(capabilityOf(catalog, "permit.release")).toMatchObject({
      needs: ["permitId", "permit", "releasable"],
      callFacts: ["permitId"],
    });
    expect(catalog.providers.get("compliance")?.map(({ id }) => id)).toEqual([
      "compliance.check",
      "compliance.checkInternal",
    ]);
  });

  it.each(["composition", "scheduling", "state-change"])(
    "loads all of %s",
    async (set) => {
      const folder = join(data ?? "", set);
      const names = readdirSync(folder).filter((name) => name.endsWith(".json") && name !== "expected.json");
      expect(names.length).toBeGreaterThan(10);
      for (const name of names) expect((await loadCatalog(join(folder, name))).goals.has("main")).toBe(true);
    },
    120_000,
  );

  it("loads capabilities that have only an id", async () => {
    expect((await loadCatalog(join(data ?? "", "model-plans/catalog.json"))).capabilities.size).toBe(23);
  });
});
