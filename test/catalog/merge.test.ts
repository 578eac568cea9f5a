import { basename, dirname, join } from "node:path";
import { expect, it } from "vitest";
import { checkCatalog, loadCatalog } from "../../src/catalog/load.js";
import { capabilityOf, project } from "./fixtures.js";

const API = `capabilities:
  - id: list
    provides: [things]
    context: { team: '"a"' }
    run:
      http:
        url: https://x.test/things
        ok: [200, 404]
        query: { sort: name, limit: 10 }
  - id: edit
    requires: [id, name]
    run: { http: { method: PATCH, url: https://x.test/thing, body: { name: "\${facts.name}", owner: me } } }
`;

function over(entries: string, api = API, more = {}) {
  return project({ "rumo.yaml": `include: api/api.yaml\ncapabilities:\n${entries}`, "api/api.yaml": api, ...more });
}

async function merged(id: string, entries: string) {
  return capabilityOf(await loadCatalog(over(entries)), id);
}

async function faults(entries: string, api = API) {
  const { diagnostics } = await checkCatalog(over(entries, api));
  return diagnostics.map(({ code, file = "", line }) => `${code} ${basename(file)}:${line}`);
}

it("merges maps key by key, replaces lists and scalars, and removes a key that is null", async () => {
  const list = await merged(
    "list",
    `- merge: list
  context: { region: '"eu"' }
  run: { http: { next: { page: p }, ok: [200], query: { limit: 50, sort: null, zip: 01234 } } }`,
  );
  expect(list.context).toEqual({ team: '"a"', region: '"eu"' });
  expect(list.run).toEqual({
    kind: "http",
    method: "GET",
    url: "https://x.test/things",
    ok: [200],
    query: { limit: 50, zip: "01234" },
    next: { by: "page", param: "p", start: 1 },
  });
});

it("gives the capability that writing it out would give", async () => {
  const whole = project({ "rumo.yaml": API.replace("ok: [200, 404]", "next: link").replace(/ +context.*\n/, "") });
  const changed = over("- { merge: list, context: null, run: { http: { ok: null, next: link } } }");
  expect((await loadCatalog(changed)).capabilities).toEqual((await loadCatalog(whole)).capabilities);
});

it("applies patches and merges in order", async () => {
  const list = await merged(
    "list",
    `- { merge: list, run: { http: { next: link } } }
- { patch: list, run: { http: { url: "https://y.test", query: { a: 1 } } } }
- { merge: list, run: { http: { query: { b: 2 } } } }
- { merge: list, run: { http: { query: { a: 3 } } } }`,
  );
  expect(list.run).toEqual({ kind: "http", method: "GET", url: "https://y.test", query: { a: 3, b: 2 } });
});

it("keeps `body: null`, since a request with no body would send its input", async () => {
  expect((await merged("edit", "- { merge: edit, run: { http: { body: null } } }")).run).toHaveProperty("body", null);
  const { run } = await merged("edit", "- { merge: edit, run: { http: { body: { owner: null } } } }");
  expect(run).toHaveProperty("body", { name: "${facts.name}" });
});

it("leaves alone another capability that shares the map through a YAML alias", async () => {
  const api = `capabilities:
  - { id: a, run: &run { http: { url: "https://x.test", query: { q: 1 } } } }
  - { id: b, run: *run }`;
  const catalog = await loadCatalog(over("- { merge: a, run: { http: { query: { __proto__: 2 } } } }", api));
  expect(JSON.stringify(capabilityOf(catalog, "a").run)).toContain('"query":{"q":1,"__proto__":2}');
  expect(JSON.stringify(capabilityOf(catalog, "b").run)).toContain('"query":{"q":1}');
});

it("works on a catalog in code", async () => {
  const catalog = await loadCatalog({
    capabilities: [
      { id: "a", cost: 2, retry: { attempts: 7 }, run: { http: { url: "https://x.test" } } },
      { merge: "a", cost: undefined, retry: { baseDelayMs: 5 }, run: (input) => input },
    ],
  });
  const expected = { cost: 2, retry: { attempts: 7, baseDelayMs: 5 }, run: { kind: "function" } };
  expect(capabilityOf(catalog, "a")).toMatchObject(expected);
});

it.each([
  ["- merge: list\n  run:\n    http:\n      nxet: link", "UNKNOWN_KEY rumo.yaml:6"],
  ["- merge: list\n  run:\n    http:\n      query:\n        q: '${1 +}'", "INVALID_TEMPLATE rumo.yaml:7"],
  ["- merge: list\n  run:\n    http:\n      query:\n        srot: null", "UNKNOWN_KEY rumo.yaml:7"],
  ["- merge: list\n  run:\n    http:\n      url: null", "INVALID_VALUE rumo.yaml:5"],
  ["- merge: list\n  run:\n    expr: '1'", "INVALID_VALUE rumo.yaml:4"],
  ["- merge: list\n  cots: 1", "UNKNOWN_KEY rumo.yaml:4"],
  ["- merge: lsit", "UNKNOWN_CAPABILITY rumo.yaml:3"],
  ["- merge: [list]", "INVALID_VALUE rumo.yaml:3"],
  ["- patch: list\n  merge: list", "CONFLICTING_KEYS rumo.yaml:4"],
  ["- id: other\n  merge: list", "CONFLICTING_KEYS rumo.yaml:4"],
])("reports %j where it is written", async (entries, fault) => {
  expect(await faults(entries)).toEqual([fault]);
});

it.each([
  ["sort: name", "sort: '${1 +}'", "INVALID_TEMPLATE api.yaml:9"],
  ["[200, 404]", "[200, 4040]", "INVALID_VALUE api.yaml:8"],
])("reports a fault of the included file there, once", async (good, bad, fault) => {
  const entries = "- { merge: list, run: { http: { query: { limit: 5 } } } }";
  expect(await faults(entries, API.replace(good, bad))).toEqual([fault]);
});

it("resolves each path against the file that wrote it", async () => {
  const api = `capabilities:
  - { id: a, run: { command: { argv: [./a] } } }
  - { id: b, run: { command: { argv: [./b], env: { A: "1" } } } }
  - { id: c, run: { mcp: { command: [./c], tool: t } } }
  - { id: d, batch: { maxSize: 5, run: { module: ./h.mjs } } }
  - { id: e, run: { module: ./h.mjs } }
  - id: f
    run:
      worker: { command: [w], goal: g, model: a/b, cwd: w, files: [f], timeoutMs: 9, budget: {}, validation: [v],
        rollback: r, abort: SIGTERM, logPath: w.log, reloadConfirmed: true }`;
  const file = over(
    `- { merge: a, run: { command: { env: { A: "2" } } } }
- { merge: b, run: { command: { argv: [./mine] } } }
- { merge: c, run: { mcp: { arguments: { x: 1 } } } }
- { merge: d, batch: { maxSize: 9 } }
- { merge: e, run: { module: ./h.mjs } }
- { merge: f, run: { worker: { logPath: mine.log } } }`,
    api,
    { "h.mjs": "export default 1", "api/h.mjs": "export default 2" },
  );
  const catalog = await loadCatalog(file);
  const [here, there] = [dirname(file), join(dirname(file), "api")];
  expect(["a", "b", "c", "d", "e", "f"].map((id) => capabilityOf(catalog, id))).toMatchObject([
    { run: { cwd: there } },
    { run: { cwd: here } },
    { run: { server: { cwd: there } } },
    { batch: { maxSize: 9, run: { path: join(there, "h.mjs") } } },
    { run: { path: join(here, "h.mjs") } },
    { run: { folder: there, spec: { logPath: join(here, "mine.log") } } },
  ]);
});

it("does not call a fact unused because it was renamed", async () => {
  const api = `${API}facts: [{ id: things }, { id: thigns }]`;
  expect(await faults("- { merge: list, provides: [stock] }", api)).toEqual(["UNUSED_FACT api.yaml:13"]);
});
