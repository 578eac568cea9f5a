import { rulesFor } from "../catalog/tool-rules.js";
import type { Catalogs } from "../engines/catalogs.js";
import type { CompiledCatalog, Environment } from "../engines/compiled-catalog.js";
import type { GovernedTools } from "../engines/tool-calls.js";
import { messageOf, RumoError } from "../model/diagnostic.js";
import { digestOf } from "../model/digest.js";
import type { Facts } from "../model/facts.js";
import { Refused } from "../model/failure.js";
import { type HandlerContext, RUNS_AGENT_CODE } from "../model/handler.js";
import type { Principal } from "../model/principal.js";
import type { Run } from "../model/run.js";
import { TOOL_INPUT_FACT } from "../model/tool-call.js";
import type { Context } from "../operations/context.js";
import type { PolicySubject } from "../policy/decision.js";
import { refuseIfOvertaken } from "../runs/approving-calls.js";
import { UNRECORDED } from "../store/call-index.js";
import type { LoadedRun } from "../store/load-run.js";
import { formerVersionOf, HANDLER_SOURCE } from "./format-1.js";
import { keepLatest } from "./keep-latest.js";
import { type GovernedTool, toolIdOf } from "./tool.js";
import { attempt, type LiveCall } from "./tool-attempt.js";
import { ToolCatalogs } from "./tool-catalogs.js";
import { capabilityOfTool, checkSettings, definitionDigest, isReadTool, type ToolSettings } from "./tool-settings.js";

type Owner = Pick<Principal, "tenant" | "user">;

/** The tools that this process governs, and the calls of them that it may have to carry out. */
export class ToolRegistry implements GovernedTools {
  readonly #catalogs: Catalogs;
  readonly #storage: Context["storage"];
  readonly #toolCatalogs: ToolCatalogs;
  readonly #subjects = new Map<string, PolicySubject>();
  /** By tool: the one last governed with no `user`, which is therefore anyone's. */
  readonly #shared = new Map<string, GovernedTool>();
  /** By tool and user. A function that was made for one user never serves another. */
  readonly #personal = new Map<string, GovernedTool>();
  /** By run, until it has ended. */
  readonly #live = new Map<string, LiveCall & { asking?: Promise<Run> | undefined }>();

  constructor(catalogs: Catalogs, storage: Context["storage"], env: Environment) {
    this.#storage = storage;
    this.#catalogs = catalogs;
    this.#toolCatalogs = new ToolCatalogs(env, () => [...this.#subjects.values()]);
  }

  get liveRuns(): string[] {
    return [...this.#live.keys()];
  }

  /** All of them or none. With no `owner`, they serve anyone. */
  register(tools: readonly GovernedTool[], owner: Owner | undefined): void {
    const kept = owner === undefined ? this.#shared : this.#personal;
    const keyOf = (tool: GovernedTool): string =>
      owner === undefined ? toolIdOf(tool) : personalKey(toolIdOf(tool), owner);
    for (const tool of tools) {
      checkSettings(tool.name, tool.settings);
      refuseNamesake(tool, kept.get(keyOf(tool)));
    }
    for (const tool of tools) {
      this.#subjects.set(tool.name, subjectOf(tool));
      keepLatest(kept, keyOf(tool), tool);
    }
  }

  /** Its own settings, with the catalog's laid over them. */
  settingsOf({ name, settings }: Pick<GovernedTool, "name" | "settings">): ToolSettings {
    return { ...settings, ...rulesFor(this.#catalogs.inForceIfAny?.catalog.tools ?? [], name) };
  }

  /** Whether this process could carry out that call. */
  serves(toolId: string, call: Owner & { runId: string }): boolean {
    return toolId === UNRECORDED || this.#live.has(call.runId) || this.#toolFor(toolId, call) !== undefined;
  }

  /** The first to ask is kept: a retry that joins the run does not change what was asked. */
  hold(runId: string, tool: GovernedTool): LiveCall {
    const live = this.#live.get(runId) ?? { tool };
    keepLatest(this.#live, runId, live);
    return live;
  }

  forget(runId: string): void {
    this.#live.delete(runId);
  }

  askOnce(runId: string, ask: () => Promise<Run>): Promise<Run> {
    const live = this.#live.get(runId);
    if (live === undefined) return ask();
    live.asking ??= ask().finally(() => {
      live.asking = undefined;
    });
    return live.asking;
  }

  /** It rejects if the tool's settings do not fit the catalog in force. */
  async catalogOf(tool: GovernedTool): Promise<CompiledCatalog> {
    const [schema] = await Promise.all([tool.schema(), this.#catalogs.inForceOrEmpty()]);
    return this.#catalogAt(tool, versionOf(tool, schema));
  }

  /** The same for a tool whose schema is at hand, once a catalog is in force. */
  catalogNow(tool: GovernedTool): CompiledCatalog {
    return this.#catalogAt(tool, versionOf(tool, tool.schema()));
  }

  async catalogFor({ state, stored }: LoadedRun): Promise<CompiledCatalog | undefined> {
    const { runId, principal } = state;
    const isFormer = stored.tool === UNRECORDED;
    const toolId = isFormer ? state.root.steps[0]?.capabilityId : stored.tool;
    const tool = this.#live.get(runId)?.tool ?? this.#toolFor(toolId ?? "", principal);
    if (tool === undefined) return undefined;
    this.hold(runId, tool).isResumed = true;
    if (!isFormer) return this.catalogOf(tool);
    await this.#catalogs.inForceOrEmpty();
    return this.#catalogAt(tool, formerVersionOf(tool.code));
  }

  #catalogAt(tool: GovernedTool, version: string): CompiledCatalog {
    return this.#toolCatalogs.of(this.#catalogs.inForce, `${toolIdOf(tool)} ${version}`, () => {
      const { runsAgentCode = false, ...declared } = tool.declared ?? {};
      return { ...capabilityOfTool(tool.name, tool.settings, version), ...declared, run: this.#handler(runsAgentCode) };
    });
  }

  #toolFor(toolId: string, owner: Owner): GovernedTool | undefined {
    return this.#personal.get(personalKey(toolId, owner)) ?? this.#shared.get(toolId);
  }

  async #refuseIfOvertaken({ principal: { tenant }, runId }: HandlerContext): Promise<void> {
    try {
      const { store } = await this.#storage.memory();
      await refuseIfOvertaken(store, { tenant, runId });
    } catch (error) {
      // Whatever went wrong, the tool has not been called.
      throw new Refused(`It was not sent. ${messageOf(error)}`);
    }
  }

  /** It holds no tool, so a catalog keeps no request alive. */
  #handler(runsAgentCode: boolean): (facts: Facts, context: HandlerContext) => Promise<{ value: unknown }> {
    const handler = async (facts: Facts, context: HandlerContext): Promise<{ value: unknown }> => {
      const live = this.#live.get(context.runId);
      if (live === undefined) throw new Refused("The tool is no longer governed for this user.");
      if (live.isResumed && context.attempt === 1) await this.#refuseIfOvertaken(context);
      return { value: await attempt(live, facts[TOOL_INPUT_FACT], context) };
    };
    return Object.assign(handler, { toString: () => HANDLER_SOURCE }, runsAgentCode && { [RUNS_AGENT_CODE]: true });
  }
}

/** Two tools of one name would have their calls taken for each other's repeats. */
function refuseNamesake({ name, settings, code }: GovernedTool, known: GovernedTool | undefined): void {
  if (known === undefined || known.settings.version !== settings.version) return;
  if (definitionDigest(known.settings, known.code) === definitionDigest(settings, code)) return;
  const message = `A tool named "${name}" is already governed, with other code or other settings. Give this one another name, origin or version.`;
  throw new RumoError("invalid", "INVALID_OPTION", message);
}

function versionOf({ name, settings, code }: GovernedTool, schema: unknown): string {
  return digestOf([name, schema, definitionDigest(settings, code)]).slice(0, 16);
}

function personalKey(toolId: string, { tenant, user }: Owner): string {
  return JSON.stringify([toolId, tenant, user]);
}

function subjectOf({ name, settings }: GovernedTool): PolicySubject {
  const effect = isReadTool(settings) ? "read" : "write";
  return { id: name, origin: name, effect, context: {}, run: { kind: "function" } };
}
