import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createInvoker, type Invocation, type Invoker } from "../../src/handlers/invoker.js";
import type { Call } from "../../src/model/call.js";
import type { Catalog } from "../../src/model/catalog.js";
import { type Facts, newFacts } from "../../src/model/facts.js";
import type { CallOutcome, Failure } from "../../src/model/failure.js";
import type { Handler, HttpHandler } from "../../src/model/handler.js";
import type { Service } from "../../src/model/service.js";
import { type Loopback, type Responder, startLoopback } from "../support/loopback.js";

export interface Setting {
  env?: Record<string, string>;
  service?: Omit<Service, "id">;
  tenants?: Record<string, Record<string, string>>;
}

export interface Subject {
  invoker: Invoker;
  start(facts?: Facts, call?: Partial<Call>): Invocation;
  call(facts?: Facts, call?: Partial<Call>): Promise<CallOutcome>;
  batch(items: Facts[]): Promise<readonly CallOutcome[]>;
}

/** An invoker over one capability, whose handler serves every mode. The service's id is `api`. */
export function subject(handler: Handler, { env = {}, service, tenants = {} }: Setting = {}): Subject {
  const capability = { id: "it", optional: [], run: handler, dryRun: handler, batch: { maxSize: 9, run: handler } };
  const catalog = {
    capabilities: new Map([["it", capability]]),
    services: new Map(service ? [["api", { id: "api", ...service }]] : []),
    tenants: new Map(Object.entries(tenants).map(([id, own]) => [id, { id, env: own }])),
  };
  const invoker = createInvoker(catalog as unknown as Catalog, env);
  onTestFinished(() => invoker.close());

  const invoke = (items: Facts[], call: Partial<Call>): Invocation =>
    invoker.invoke({
      runId: "run-1",
      capabilityId: "it",
      mode: "run",
      items: items.map((facts, n) => ({
        stepId: `s${n}`,
        input: { ...facts },
        facts: newFacts(facts),
        idempotencyKey: `key-${n}`,
      })),
      idempotencyKey: "key",
      principal: { tenant: "default", user: "ana", roles: ["clerk"] },
      attempt: 1,
      write: handler.kind !== "http" || handler.method !== "GET",
      timeoutMs: 10_000,
      ...call,
    });
  return {
    invoker,
    start: (facts = {}, call = {}) => invoke([facts], call),
    call: async (facts = {}, call = {}) => (await invoke([facts], call).outcomes)[0] as CallOutcome,
    batch: (items) => invoke(items, { mode: "batch" }).outcomes,
  };
}

export async function serve(respond?: Responder): Promise<Loopback> {
  const server = await startLoopback(respond);
  onTestFinished(() => server.close());
  return server;
}

/** An http handler against a new server, whose URL is `env.BASE`. */
export async function overHttp(
  handler: Partial<HttpHandler>,
  respond?: Responder,
  setting: Setting = {},
): Promise<Subject & Pick<Loopback, "requests"> & { server: Loopback }> {
  const server = await serve(respond);
  const target = setting.service ? { service: "api" } : { url: "${env.BASE}/things" };
  const env = { BASE: server.url, ...setting.env };
  const tested = subject({ kind: "http", method: "GET", ...target, ...handler }, { ...setting, env });
  return { ...tested, server, requests: server.requests };
}

export function failureOf(outcome: CallOutcome | undefined): Failure {
  if (outcome === undefined || outcome.ok) throw new Error("Expected a failure");
  return outcome.failure;
}

export function resultOf(outcome: CallOutcome | undefined): unknown {
  if (outcome?.ok) return outcome.result;
  throw new Error(`Expected a result, but: ${outcome?.failure.message}`);
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "rumo-handlers-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
