import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import type { CatalogDefinition } from "../../src/catalog/definition.js";
import { type ApiError, createClient, type RumoClient } from "../../src/client/index.js";
import type { Run } from "../../src/model/run.js";
import { createLog, type Server, type ServerOptions, startServer } from "../../src/server/index.js";
import { createKey, type NewApiKey } from "../../src/store/api-keys.js";
import { tempProject } from "../support/cli.js";

const POLICIES = `
  permit (principal, action, resource) when { context.effect == "read" };
  @confirm("supervisor") permit (principal in Role::"technician", action == Action::"release", resource);
  @confirm("supervisor") permit (principal, action == Action::"pay", resource);
  @confirm("auditor") permit (principal, action == Action::"pay", resource);
  @confirm permit (principal, action == Action::"note", resource);
  permit (principal, action == Action::"send", resource);`;

/** A business system that records its calls. A call for a held id lasts until that id is let go. */
export class Plant {
  readonly reads: unknown[] = [];
  readonly writes: unknown[] = [];
  private readonly holds = new Map<unknown, Promise<void>>();

  hold(id: string): () => void {
    let letGo = (): void => undefined;
    this.holds.set(id, new Promise((resolve) => (letGo = resolve)));
    return letGo;
  }

  catalog(more: CatalogDefinition = {}): CatalogDefinition {
    const call = (calls: unknown[]) => async (input: Record<string, unknown>) => {
      calls.push(input.id);
      await this.holds.get(input.id);
      if (input.id === "doubt" && calls === this.writes) throw new Error("The reply was lost.");
      return { id: input.id };
    };
    const writes = ["release", "pay", "note", "send"];
    return {
      ...more,
      capabilities: [
        { id: "look", requires: ["id"], provides: ["record"], effect: "read", cost: 2, run: call(this.reads) },
        { id: "ask", provides: ["reply"], run: { human: { question: "Go on?" } } },
        ...writes.map((id) => ({ id, requires: ["id", "record"], provides: [`${id}d`], run: call(this.writes) })),
        ...(more.capabilities ?? []),
      ],
      goals: [
        { id: "look", inputs: ["id"], achieve: ["record"] },
        { id: "ask", achieve: ["reply"] },
        ...writes.map((id) => ({ id, inputs: ["id"], achieve: [`${id}d`] })),
        ...(more.goals ?? []),
      ],
      policies: [{ text: POLICIES }, ...(more.policies ?? [])],
    };
  }
}

export type Holder = RumoClient & { key: string; keyId: string };

export interface Site extends Server {
  db: string;
  logged: string[];
  /** A client with a new key. The tenant is `acme` unless one is given. */
  as(user: string, roles?: string[], more?: Partial<NewApiKey>): Promise<Holder>;
}

export function newDb(): string {
  return join(tempProject(), "rumo.db");
}

/** A server on a free loopback port, closed when the test ends. */
export async function serve(options: ServerOptions): Promise<Site> {
  const { db = newDb() } = options;
  const logged: string[] = [];
  const log = createLog("debug", { write: (line) => void logged.push(line) });
  const server = await startServer({ env: {}, upkeepMs: 60, log, ...options, db });
  onTestFinished(() => server.close());
  return {
    ...server,
    db,
    logged,
    async as(user, roles = [], more = {}) {
      const wanted = { tenant: "acme", user, roles, agent: false, delegate: false, ...more };
      const { key, id } = await createKey(server.service.store, wanted);
      return Object.assign(createClient({ url: server.url, key }), { key, keyId: id });
    },
  };
}

export const PATIENTLY = { waitMs: 20_000 };

export function start(client: RumoClient, goal: string, id = "p1"): Promise<Run> {
  return client.run(goal, { input: goal === "ask" ? {} : { id }, ...PATIENTLY });
}

export function approve(client: RumoClient, run: Run): Promise<Run> {
  return client.approve(run.runId, { fingerprint: run.confirmation?.fingerprint ?? "none", ...PATIENTLY });
}

export function refusalOf(request: Promise<unknown>): Promise<ApiError> {
  return request.then(
    () => expect.unreachable("The request was not refused."),
    (error: ApiError) => error,
  );
}

export async function statusOf(request: Promise<unknown>): Promise<number> {
  return (await refusalOf(request)).status;
}

export function eventually<Value>(check: () => Value | Promise<Value>): Promise<Value> {
  return vi.waitFor(check, { timeout: 20_000, interval: 20 });
}

export function bearer(key: string): Record<string, string> {
  return { authorization: `Bearer ${key}` };
}
