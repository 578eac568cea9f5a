import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type ImportResult, importOpenApi, type OpenApiImportOptions, type Rumo } from "../../src/index.js";
import { serve } from "../handlers/harness.js";
import { tempProject } from "../support/cli.js";
import { openForTest } from "../support/context.js";
import type { RecordedRequest } from "../support/loopback.js";

export const PERMIT_ALL = [{ text: "permit(principal, action, resource);" }];

/** Imports an OpenAPI 3.1 document with these fields. Its variables start with `SHOP_`. */
export function importApi(fields: object, options?: OpenApiImportOptions): Promise<ImportResult> {
  const version = "swagger" in fields ? {} : { openapi: "3.1.0" };
  const folder = tempProject({ "api.json": { ...version, info: { title: "Shop" }, ...fields } });
  return importOpenApi(join(folder, "api.json"), options);
}

/** A Rumo whose catalog includes the printed YAML. */
export async function including(imported: ImportResult, own: object, env: Record<string, string> = {}): Promise<Rumo> {
  const folder = tempProject({ "rumo.json": { include: "imported.yaml", ...own } });
  writeFileSync(join(folder, "imported.yaml"), imported.yaml);
  return openForTest({ catalog: join(folder, "rumo.json"), db: ":memory:", env });
}

export function byId(imported: ImportResult, id: string): ImportResult["catalog"]["capabilities"][number] {
  const capability = imported.catalog.capabilities.find((each) => each.id === id);
  if (capability === undefined) throw new Error(`There is no ${id}`);
  return capability;
}

export function warningsOf({ warnings }: ImportResult): string {
  return warnings.map(({ code, message }) => `${code} ${message}`).join("\n");
}

type Input = Record<string, unknown>;

/** Runs the operation `op`, and gives the last request that the server got. */
export async function send(
  imported: ImportResult,
  input: Input,
  env: Record<string, string> = {},
): Promise<RecordedRequest> {
  const server = await serve(() => ({ json: { access_token: "issued", token_type: "bearer" } }));
  const goals = [{ id: "g", inputs: Object.keys(input), achieve: ["op.result"] }];
  const urls = { SHOP_URL: `${server.url}/v1`, SHOP_OAUTH_TOKEN_URL: `${server.url}/token` };
  const rumo = await including(imported, { goals, policies: PERMIT_ALL }, { ...urls, ...env });
  const run = await rumo.run("g", { input });
  if (run.status !== "COMPLETED") throw new Error(`${server.requests.length} sent: ${run.error?.message}`);
  return server.requests.at(-1) as RecordedRequest;
}

export function operation(path: string, method: string, fields: object, others: object = {}): Promise<ImportResult> {
  return importApi({ paths: { [path]: { [method]: { operationId: "op", ...fields } } }, ...others });
}
