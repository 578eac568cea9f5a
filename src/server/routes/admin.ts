import { z } from "@hono/zod-openapi";
import { RumoError } from "../../model/diagnostic.js";
import { reloadCatalog } from "../catalog-watcher.js";
import { route } from "../http/route.js";
import { name } from "../schemas/requests.js";

const erase = route({
  operationId: "erase",
  method: "post",
  path: "/v1/erasures",
  summary: "Erase the values of ended runs",
  description: "Give `runId` or `olderThanMs`. The journal still verifies.",
  access: "admin",
  body: z
    .strictObject({ runId: name.optional(), olderThanMs: z.number().min(0).optional() })
    .refine((body) => Object.keys(body).length === 1, 'Give either "runId" or "olderThanMs"'),
  answer: z.looseObject({ erased: z.array(z.string()) }),
  refusals: [404, 409],
  handle: ({ service, caller, body }) => service.scanner.scan("eraseRuns", { ...body, tenant: caller.tenant }),
});

const auditHead = route({
  operationId: "getAuditHead",
  method: "get",
  path: "/v1/audit/head",
  summary: "A checkpoint of the tenant's journal, to keep elsewhere",
  access: "admin",
  answer: z.looseObject({ head: z.string() }),
  handle: ({ service, caller }) => service.scanner.scan("auditHead", { tenant: caller.tenant }),
});

const auditVerify = route({
  operationId: "verifyAudit",
  method: "post",
  path: "/v1/audit/verify",
  summary: "Check that none of the tenant's events was edited, removed or reordered",
  access: "admin",
  body: z.strictObject({ head: name.describe("A checkpoint that must still hold.").optional() }),
  answer: z.looseObject({ ok: z.boolean() }),
  handle: ({ service, caller, body }) => service.scanner.scan("auditVerify", { ...body, tenant: caller.tenant }),
});

const reload = route({
  operationId: "reloadCatalog",
  method: "post",
  path: "/v1/catalog/reload",
  summary: "Read the catalog's files again, on this node",
  access: "admin",
  answer: z.looseObject({ changed: z.boolean(), version: z.string() }),
  refusals: [409],
  handle: ({ service }) => reloadCatalog(service).catch(refuseBroken),
});

/** The problems' own words may quote another tenant's part of the catalog. */
function refuseBroken(error: unknown): never {
  if (!(error instanceof RumoError)) throw error;
  const message = "The catalog is broken, so the one in force stays. The service's log has the details.";
  const diagnostics = error.diagnostics.map(({ code, line }) => ({ code, message, line }));
  throw new RumoError("conflict", "INVALID_CATALOG", message, diagnostics);
}

export const adminRoutes = [erase, auditHead, auditVerify, reload];
