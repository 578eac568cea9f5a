import { tenantEnv } from "../handlers/environment.js";
import type { Catalog } from "../model/catalog.js";
import { RumoError } from "../model/diagnostic.js";
import { hasEnded } from "../model/run.js";
import type { Context } from "../operations/context.js";
import { templatesIn } from "../policy/template.js";
import { isToolCall, type RunState } from "../runtime/state/run-state.js";

/** An `${env.NAME}` with no default, which fails a call if it is unset. */
const BARE_ENV = /(?<!\\)\$\{\s*env\.(\w+)\s*\}/g;

/**
 * A run is often carried on from another shell than the one that began it. Without its `env` or its tools
 * it would fail for good and use up its approval, so the request is refused while nothing has changed.
 */
export function refuseIfUnequipped(state: RunState, catalog: Catalog, { env, tools }: Context): void {
  if (hasEnded(state.status)) return;
  const values = tenantEnv(catalog, env, state.principal);
  for (const id of capabilitiesAhead(state)) {
    const run = isToolCall(state) ? undefined : catalog.capabilities.get(id)?.run;
    const isOfProgram = run?.kind === "tool" && tools.governs(run.name, state.principal);
    if (run?.kind === "tool" && !isOfProgram && catalog.servers.size === 0) {
      const message = `"${id}" calls the tool "${run.name}", which this process does not govern, so the run was left as it is.`;
      throw refusal("TOOL_NOT_GOVERNED", message, "Do this in the program that governs it.");
    }
    const unset = (isOfProgram ? [] : envReadBy(catalog, id)).find((name) => values[name] === undefined);
    if (unset === undefined) continue;
    const message = `"${id}" needs the environment variable ${unset}, which is not set, so the run was left as it is.`;
    throw refusal("ENV_NOT_SET", message, "Set it, and try again.");
  }
}

function refusal(code: string, message: string, hint: string): RumoError {
  return new RumoError("conflict", code, message, [{ code, message, hint }]);
}

/** A read that has completed may run again. */
function capabilitiesAhead({ steps }: RunState): Set<string> {
  const ids = new Set<string>();
  for (const step of steps.values()) {
    if (step.isUnfinished || (step.status === "COMPLETED" && !step.isWrite)) ids.add(step.capabilityId);
  }
  return ids;
}

function envReadBy(catalog: Catalog, capabilityId: string): string[] {
  const capability = catalog.capabilities.get(capabilityId);
  const sources = [capability?.run, capability?.batch?.run].flatMap((handler) => {
    if (handler?.kind === "command" || handler?.kind === "worker") return templatesIn(handler.env);
    if (handler?.kind === "tool") return templatesIn([handler, [...catalog.servers.values()]]);
    if (handler?.kind !== "http" && handler?.kind !== "sql") return [];
    return templatesIn([handler, handler.service && catalog.services.get(handler.service)]);
  });
  return sources.flatMap((source) => Array.from(source.matchAll(BARE_ENV), ([, name = ""]) => name));
}
