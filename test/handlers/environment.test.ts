import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadCatalog } from "../../src/catalog/load.js";
import { openChat } from "../../src/chat/open.js";
import { createInvoker } from "../../src/handlers/invoker.js";
import { newFacts } from "../../src/model/facts.js";
import { ALLOW_ALL, open } from "../runs/harness.js";
import { tempProject } from "../support/cli.js";
import { contextOf } from "../support/context.js";
import { SPEC } from "../workers/spec.js";
import { failureOf, resultOf, serve, subject } from "./harness.js";

const TENANTS = [
  { id: "acme", env: { CRM: "${env.ACME_CRM}", ERP: "${env.ACME_ERP}", CACHE: "${env.HOME}/acme" } },
  { id: "globex", env: { CRM: "${env.GLOBEX_CRM}", RUMO_MODEL_KEY: "${env.GLOBEX_MODEL}" } },
  { id: "plain" },
];
const DB = "postgres://rumo:pass%20word@db.invalid/rumo";
const OWN_SECRETS = {
  RUMO_WEBHOOK_SECRET: "a-webhook-secret-of-some-length",
  RUMO_MODEL_KEY: "model-key",
  PGPASSWORD: "pg",
  TEMPORAL_API_KEY: "temporal-key",
  CATALOG_MODEL_KEY: "catalog-key",
  SAME_MODEL_KEY: "model-key",
  DATABASE_URL: DB,
  OTHER_DATABASE_URL: "postgresql://rumo:pass%20word@db.invalid/other",
  POSTGRES_PASSWORD: "pass word",
  START_SCRIPT: `rumo serve --db ${DB}`,
  CLIENT_KEY: `rk_${"0".repeat(16)}_${"1".repeat(64)}`,
};
const ENV = {
  ...OWN_SECRETS,
  ...{
    CRM: "operator",
    ERP: "operator",
    ACME_CRM: "a1",
    ACME_ERP: "acme-erp-token",
    COPY: "acme-erp-token",
    GLOBEX_CRM: "g1",
    GLOBEX_MODEL: "g2",
  },
  ...{ HOME: "/home/rumo", REGION: "south" },
};
const PRINT_ENV = [process.execPath, "-p", "JSON.stringify(process.env)"];

async function inheritedBy(tenant: string, command: object = PRINT_ENV): Promise<Record<string, string>> {
  const catalog = await loadCatalog({
    capabilities: [{ id: "it", run: { command } as never }],
    models: [{ id: "m", model: "m", url: "http://127.0.0.1:1", apiKey: "${env.CATALOG_MODEL_KEY}" }],
    tenants: TENANTS as never,
  });
  const { outcomes } = createInvoker(catalog, ENV, DB).invoke({
    ...{ runId: "r", capabilityId: "it", mode: "run", idempotencyKey: "k", attempt: 1, write: true, timeoutMs: 30_000 },
    items: [{ stepId: "s", input: {}, facts: newFacts(), idempotencyKey: "k" }],
    principal: { tenant, user: "ana", roles: [] },
  });
  const env = Object.entries(resultOf((await outcomes)[0]) as Record<string, string>);
  return Object.fromEntries(
    env.filter(([name]) => !/^(PATH|RUMO_IDEMPOTENCY_KEY|RUMO_PROCESS_TAG|__CF\w+)$/.test(name)),
  );
}

describe("a child process", () => {
  const common = { HOME: "/home/rumo", REGION: "south" };
  const erp = ENV.ACME_ERP;

  it.each([
    ["acme", { CRM: "a1", ERP: erp, CACHE: "/home/rumo/acme", ACME_CRM: "a1", ACME_ERP: erp, COPY: erp }],
    ["globex", { CRM: "g1", GLOBEX_CRM: "g1" }],
    ["plain", { CRM: "operator", ERP: "operator" }],
  ])("of %s gets no secret of Rumo's, and no other tenant's variable", async (tenant, own) => {
    expect(await inheritedBy(tenant)).toEqual({ ...common, ...own });
  });

  it("gets what the catalog hands it by name, with its tenant's value", async () => {
    const command = { argv: PRINT_ENV, env: { KEY: "${env.RUMO_MODEL_KEY}" } };
    expect(await inheritedBy("plain", command)).toEqual({
      ...common,
      CRM: "operator",
      ERP: "operator",
      KEY: "model-key",
    });
    expect(await inheritedBy("globex", command)).toMatchObject({ KEY: "g2" });
    await expect(inheritedBy("plain", { argv: PRINT_ENV, env: { KEY: "${env.UNSET}" } })).rejects.toThrow(
      "UNSET is not set",
    );
    await expect(inheritedBy("plain", { argv: PRINT_ENV, env: { KEY: "${facts.key}" } })).rejects.toThrow(/facts/);
  });

  it("that is a worker is handed its key, and its validation is not", async () => {
    const { runId: _runId, state: _state, ...spec } = SPEC;
    const print = "echo $KEY,$RUMO_MODEL_KEY,$ACME_CRM,$CRM";
    const command = ["sh", "-c", `${print} | tee a`];
    const worker = {
      ...spec,
      command,
      validation: ["sh", "-c", print],
      files: "a",
      env: { KEY: "${env.RUMO_MODEL_KEY}" },
    };
    const capabilities = [{ id: "slice", provides: ["done"], run: { worker } }];
    const folder = tempProject({
      "rumo.json": { capabilities, goals: [{ id: "main", achieve: ["done"] }], tenants: TENANTS, policies: ALLOW_ALL },
    });
    const rumo = await open(join(folder, "rumo.json") as never, { env: ENV });
    expect((await rumo.run("main", { tenant: "globex", yes: true })).status).toBe("COMPLETED");
    expect(readFileSync(join(folder, "work/w1.log"), "utf8")).toBe("g2,,,g1\n,,,g1\n");
  });
});

describe("a tenant that the catalog does not list", () => {
  const refused = { code: "UNKNOWN_TENANT", kind: "forbidden" };

  async function crm() {
    const server = await serve();
    const http = { method: "POST", url: server.url, headers: { authorization: "${env.CRM}" } };
    const db = join(tempProject(), "rumo.db");
    const capabilities = [{ id: "update", provides: ["updated"], run: { http } }];
    const goals = [{ id: "main", achieve: ["updated"], triggers: ["update it"] }];
    const openWith = (tenants: object[]) => open({ capabilities, goals, tenants } as never, { db, env: ENV });
    return { openWith, requests: server.requests };
  }

  it.each(["Acme", "default"])("is refused on every way in, and so is %s", async (tenant) => {
    const { openWith, requests } = await crm();
    const rumo = await openWith(TENANTS);
    const options = { tenant, yes: true };
    const chat = { tenant, folder: tempProject(), conversation: "c", maxModelCalls: 1, onEvent() {} };
    for (const attempt of [
      () => rumo.plan("main", { tenant }),
      () => rumo.run("main", options),
      () => rumo.ask("update it", options),
      () => rumo.runPlan({ steps: [{ id: "a", capability: "update" }] } as never, options),
      () => openChat(contextOf(rumo), { ...chat, confirm: async () => "approve" }),
    ]) {
      await expect(attempt()).rejects.toMatchObject(refused);
    }
    expect(requests).toEqual([]);
  });

  it("may act where no tenant has an env", async () => {
    const rumo = await (await crm()).openWith([{ id: "acme", maxCost: 5 }]);
    expect((await rumo.run("main", { tenant: "other", yes: true })).status).toBe("COMPLETED");
  });

  it("keeps its waiting run, which can be cancelled and not approved", async () => {
    const { openWith, requests } = await crm();
    const tenant = "acme";
    const { runId, confirmation } = await (await openWith(TENANTS)).run("main", { tenant });
    const later = await openWith(TENANTS.slice(1));
    const fingerprint = confirmation?.fingerprint ?? "";
    await expect(later.approve(runId, { tenant, fingerprint })).rejects.toMatchObject(refused);
    expect((await later.show(runId, { tenant })).status).toBe("AWAITING_CONFIRMATION");
    expect((await later.cancel(runId, { tenant })).status).toBe("CANCELLED");
    expect(requests).toEqual([]);
  });

  it("has no call made for it", async () => {
    const tested = subject({ kind: "expr", expression: "1" }, { tenants: { acme: { A: "b" } } });
    expect(failureOf(await tested.call())).toMatchObject({ class: "AUTHORIZATION_ERROR", delivery: "unsent" });
  });
});
