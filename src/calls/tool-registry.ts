import type { ToolExecutionOptions } from "ai";
import { type Execute, finalResult, storable } from "../adapters/ai-sdk/wrap.js";
import type { CapabilityDefinition } from "../catalog/definition.js";
import { RumoError } from "../model/diagnostic.js";
import { sha256 } from "../model/digest.js";
import { Refused } from "../model/failure.js";
import type { HandlerContext } from "../model/handler.js";
import type { Principal } from "../model/principal.js";
import type { Workspace } from "../operations/context.js";
import { memoise } from "../planner/memo.js";
import { canonicalText } from "../planner/validate/literals.js";
import { INPUT_FACT } from "./tool-capability.js";

/** A call as the agent's loop made it. */
interface LiveCall {
  execute: Execute;
  options: ToolExecutionOptions;
}

interface Registered {
  definition: string;
  /** The function last governed with no `user`, which is therefore anyone's. */
  shared?: Execute | undefined;
  ready: Promise<unknown>;
}

const MOST_REMEMBERED = 10_000;

/** Equal for identical calls by one user. */
export function callDigest({ tenant, user }: Principal, name: string, input: unknown): string {
  return sha256(canonicalText([tenant, user, name, input]));
}

/** The tools that one Rumo governs. Tools made anew for each request join the catalog only once. */
class ToolRegistry {
  readonly #workspace: Workspace;
  readonly #tools = new Map<string, Registered>();
  /** By run. A tool may close over its request, so an approval calls the very function that was asked. */
  readonly #calls = new Map<string, LiveCall>();
  /** By tool and user. A function that was made for one user never serves another. */
  readonly #personal = new Map<string, Execute>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    workspace.hooks.lacksTool = (name, run) => this.#tools.has(name) && this.#functionFor(name, run) === undefined;
  }

  /** Resolves once the catalog has them all. With no `owner`, the functions serve anyone. */
  register(
    tools: readonly { name: string; capability: CapabilityDefinition; execute: Execute }[],
    owner: Principal | undefined,
  ): Promise<unknown> {
    for (const { name, capability } of tools) {
      const known = this.#tools.get(name);
      if (known === undefined || known.definition === canonicalText(capability)) continue;
      const message = `A tool named "${name}" is already governed, with other code or other settings.`;
      throw new RumoError("invalid", "INVALID_OPTION", message);
    }
    const added = tools.filter(({ name }) => !this.#tools.has(name));
    const definitions = added.map(({ name, capability }) => ({
      ...capability,
      run: (input: Record<string, unknown>, context: HandlerContext) => this.#perform(name, input[INPUT_FACT], context),
    }));
    const ready = added.length === 0 ? Promise.resolve() : this.#workspace.addTools(definitions);
    ready.catch(() => {
      for (const { name } of added) this.#tools.delete(name);
    });
    for (const { name, capability, execute } of tools) {
      const registered = this.#tools.get(name) ?? { definition: canonicalText(capability), ready };
      this.#tools.set(name, owner === undefined ? { ...registered, shared: execute } : registered);
      if (owner !== undefined) keepLatest(this.#personal, personalKey(name, owner), execute);
    }
    return Promise.all(tools.map(({ name }) => this.#tools.get(name)?.ready));
  }

  /** The first to ask is kept: a retry that joins the run does not change what was asked. */
  remember(runId: string, call: LiveCall): void {
    keepLatest(this.#calls, runId, this.#calls.get(runId) ?? call);
  }

  forget(runId: string): void {
    this.#calls.delete(runId);
  }

  #functionFor(name: string, { runId, principal }: Pick<HandlerContext, "runId" | "principal">): Execute | undefined {
    const asked = this.#calls.get(runId)?.execute;
    return asked ?? this.#personal.get(personalKey(name, principal)) ?? this.#tools.get(name)?.shared;
  }

  async #perform(name: string, input: unknown, context: HandlerContext): Promise<{ value: unknown }> {
    const { principal, runId, idempotencyKey, signal } = context;
    const execute = this.#functionFor(name, context);
    if (execute === undefined) throw new Refused(`The tool "${name}" is no longer governed for this user.`);
    const options = {
      toolCallId: runId,
      messages: [],
      ...this.#calls.get(runId)?.options,
      abortSignal: signal,
      rumo: { runId, idempotencyKey, principal },
    };
    return { value: storable(await finalResult(execute(input, options))) };
  }
}

function personalKey(name: string, { tenant, user }: Principal): string {
  return JSON.stringify([name, tenant, user]);
}

function keepLatest<Value>(map: Map<string, Value>, key: string, value: Value): void {
  map.delete(key);
  map.set(key, value);
  const [oldest = ""] = map.keys();
  if (map.size > MOST_REMEMBERED) map.delete(oldest);
}

export const toolRegistryOf = memoise((workspace: Workspace) => new ToolRegistry(workspace));
