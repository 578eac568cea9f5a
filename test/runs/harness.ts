import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { CatalogDefinition, Rumo, RumoOptions, Run } from "../../src/index.js";
import { openForTest } from "../support/context.js";

export const REQUESTER = { user: "ana", roles: ["technician"] };
export const SUPERVISOR = { user: "bia", roles: ["supervisor"] };
export const ALLOW_ALL = [{ text: "permit (principal, action, resource);" }];
export const SUPERVISED = [
  {
    text: `permit (principal, action, resource) when { context.effect == "read" };
      @confirm("supervisor") permit (principal in Role::"technician", action, resource) when { context.effect != "read" };`,
  },
];
export const AT_ONCE = { attempts: 3, baseDelayMs: 0 };

export function open(catalog: object | undefined, options: RumoOptions = {}): Promise<Rumo> {
  return openForTest({ catalog: catalog as CatalogDefinition, db: ":memory:", ...options });
}

export function tempDb(): string {
  const folder = mkdtempSync(join(tmpdir(), "rumo-runs-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "rumo.db");
}

/** Makes capabilities whose calls are logged by id, in order. */
export function logged() {
  const calls: string[] = [];
  const inputs: Record<string, unknown[]> = {};
  const make =
    (effect: string) =>
    (id: string, fields: object, run: (input: never, context: never) => unknown = () => ({ ok: true })) => ({
      id,
      effect,
      ...fields,
      run(input: never, context: never) {
        calls.push(id);
        inputs[id] = [...(inputs[id] ?? []), input];
        return run(input, context);
      },
    });
  const count = (id: string) => calls.filter((called) => called === id).length;
  return { calls, inputs, count, read: make("read"), write: make("write") };
}

export function approve(rumo: Rumo, run: Run, who: object = SUPERVISOR): Promise<Run> {
  return rumo.approve(run.runId, { fingerprint: run.confirmation?.fingerprint ?? "none", ...who });
}

export function outcomes(run: Run): Record<string, string> {
  return Object.fromEntries(run.writes.map((write) => [write.capabilityId, write.outcome]));
}

export function fail(message: string): never {
  throw new Error(message);
}

/** An error that Rumo takes for a lost connection. */
export function reset(): never {
  throw Object.assign(new Error("socket hang up"), { code: "ECONNRESET" });
}

export function deferred<Value = void>() {
  let resolve: (value: Value) => void = () => undefined;
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
