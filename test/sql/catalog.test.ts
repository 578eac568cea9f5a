import { describe, expect, it } from "vitest";
import { concealCredentials } from "../../src/catalog/conceal.js";
import { checkCatalog, loadCatalog } from "../../src/catalog/load.js";
import { outlineOf } from "../../src/model/sql-statement.js";
import { project } from "../catalog/fixtures.js";
import { sql } from "./harness.js";

const SERVICES = [
  { id: "db", url: "postgres://app@db.invalid/crm" },
  { id: "api", url: "https://api.invalid" },
];

function catalogWith(capability: object, services: object[] = SERVICES): string {
  const capabilities = [{ id: "it", provides: ["done"], ...capability }];
  return project({ "rumo.yaml": JSON.stringify({ services, capabilities }) });
}

async function errorsOf(capability: object): Promise<string> {
  const { diagnostics } = await checkCatalog(catalogWith(capability));
  return diagnostics.flatMap(({ severity, message }) => (severity === "error" ? message : [])).join("\n");
}

const write = (query: string, params: unknown[] = []) => ({ run: sql(query, params, { rows: 1 }) });

describe("checking a sql handler", () => {
  it.each([
    write("UPDATE a SET b = $2 WHERE id = $1 OR parent = $1;", ["${facts.id}", null]),
    write("/* a; /* $1 */ b */ update a set b = ';$1', \"c;\" = E'\\';$2', d = $x$;$3$x$, e$4 = 1 -- ; $5"),
    { run: sql("DELETE FROM a", [], { rows: { max: 3 } }) },
    { effect: "read", run: sql("(SELECT 1) UNION (SELECT 2)") },
    { ...write("DELETE FROM a"), dryRun: sql("SELECT count(*) FROM a") },
  ])("accepts %j", async (capability) => {
    expect(await errorsOf(capability)).toBe("");
  });

  it.each([
    [write("DELETE FROM a WHERE id = '${facts.id}'"), "never a template"],
    [write("DELETE FROM a; DELETE FROM b"), "one statement"],
    [write("/* SELECT */ commit"), "cannot start with COMMIT"],
    [write("SET ROLE admin"), "cannot start with SET"],
    [write("PREPARE TRANSACTION 'a'"), "cannot start with PREPARE"],
    [write("TRUNCATE a"), "cannot start with TRUNCATE"],
    [write("-- nothing"), "holds no statement"],
    [write("DELETE FROM a WHERE id = $2", [1]), "uses $2"],
    [write("DELETE FROM a WHERE id = '$1'", [1]), "has no $1"],
    [{ run: sql("SELECT 1") }, "must state `rows`"],
    [{ run: sql("DELETE FROM a", [], { rows: 1, service: "api" }) }, "is an HTTP service"],
    [{ run: sql("DELETE FROM a", [], { rows: 1, service: "crm" }) }, 'unknown service "crm"'],
    [{ run: { http: { service: "db", path: "/a" } } }, "is a database"],
    [{ batch: { maxSize: 2, ...write("DELETE FROM a") } }, "cannot be a batch"],
  ])("names the fault in %j", async (capability, message) => {
    expect(await errorsOf(capability)).toContain(message);
  });

  it("needs the facts that its params read, and has another digest on another database", async () => {
    const capability = write("DELETE FROM a WHERE id = $1", ["${facts.id}"]);
    const here = await loadCatalog(catalogWith(capability));
    const there = await loadCatalog(catalogWith(capability, [{ id: "db", url: "${env.OTHER}" }]));
    expect(here.capabilities.get("it")).toMatchObject({ effect: "write", needs: ["id"] });
    expect(here.digests.capability("it")).not.toBe(there.digests.capability("it"));
  });

  it.each(["postgres://app:hunter2@db.invalid/crm", "postgresql://db.invalid/crm?password=hunter2&user=app"])(
    "warns of the password in %s, and keeps it out of snapshots",
    async (url) => {
      const services = [{ id: "db", url }];
      const { diagnostics } = await checkCatalog(catalogWith(write("DELETE FROM a"), services));
      expect(diagnostics.map(({ code }) => code)).toContain("LITERAL_SECRET");
      const concealed = concealCredentials({ services, capabilities: [], tenants: [] } as never);
      expect(concealed.services[0]?.url).toBe(url.replace("hunter2", "[credential]"));
    },
  );
});

it.each([
  ["INSERT INTO a VALUES (1) ON CONFLICT (id) DO UPDATE SET b = 2", true],
  ["WITH due AS (SELECT id FROM a FOR UPDATE) UPDATE a SET b = 1 FROM due", true],
  ["WITH gone AS (DELETE FROM b) UPDATE a SET b = 1", false],
  ["WITH done AS (UPDATE a SET b = 1 RETURNING id) SELECT count(*) FROM done", false],
  ["SELECT close_account(1)", false],
])("knows whether the count of %s is of its changes", (query, expected) => {
  expect(outlineOf(query).countsItsChanges).toBe(expected);
});
