import { rulesFor } from "../catalog/tool-rules.js";
import { toolCatalog } from "../catalog/tools/tool-catalog.js";
import { fieldsOfTool } from "../catalog/tools/tool-draft.js";
import type { Catalogs } from "../engines/catalogs.js";
import type { CompiledCatalog } from "../engines/compiled-catalog.js";
import type { DescribedTool, GovernedTools } from "../engines/tool-calls.js";
import { messageOf } from "../model/diagnostic.js";
import { digestOf } from "../model/digest.js";
import type { Facts } from "../model/facts.js";
import { Refused } from "../model/failure.js";
import { type HandlerContext, type HandlerFunction, RUNS_AGENT_CODE } from "../model/handler.js";
import type { Principal } from "../model/principal.js";
import type { Run } from "../model/run.js";
import { TOOL_INPUT_FACT } from "../model/tool-call.js";
import type { Context } from "../operations/context.js";
import type { PolicySubject } from "../policy/decision.js";
import { Memo } from "../policy/memo.js";
import { refuseIfOvertaken } from "../runs/approving-calls.js";
import type { Action } from "../runtime/actions/action.js";
import { toolOf } from "../runtime/state/run-state.js";
import { UNRECORDED } from "../store/call-index.js";
import type { LoadedRun } from "../store/load-run.js";
import { refuseIfAmendedBadly } from "./amended.js";
import { chooseTool, toolToPlan } from "./finding-tools.js";
import { formerVersionOf, HANDLER_SOURCE } from "./format-1.js";
import { keepLatest } from "./keep-latest.js";
import { type Owner, RegisteredTools } from "./registered-tools.js";
import type { ServerTools } from "./servers/server-tools.js";
import { type GovernedTool, isRunByCaller, type NamedTool, toolIdOf } from "./tool.js";
import { attempt, type LiveCall } from "./tool-attempt.js";
import { ToolCatalogs } from "./tool-catalogs.js";
import { definitionDigest, isReadTool, type ToolSettings } from "./tool-settings.js";

/** The tools that this process governs, and the calls of them that it may have to carry out. */
export class ToolRegistry implements GovernedTools {
  readonly #catalogs: Catalogs;
  readonly #storage: Context["storage"];
  readonly #servers: Pick<ServerTools, "find">;
  readonly #registered = new RegisteredTools();
  readonly #toolCatalogs = new ToolCatalogs(() => this.#registered.latest.map((tool) => this.#subjectOf(tool)));
  /** By run, until it has ended. */
  readonly #live = new Map<string, LiveCall & { asking?: Promise<Run> | undefined }>();

  constructor(catalogs: Catalogs, storage: Context["storage"], servers: Pick<ServerTools, "find">) {
    this.#storage = storage;
    this.#catalogs = catalogs;
    this.#servers = servers;
  }

  get liveRuns(): string[] {
    return [...this.#live.keys()];
  }

  /** All of them or none. With no `owner`, they serve anyone. */
  register(tools: readonly GovernedTool[], owner: Owner | undefined): void {
    this.#registered.add(
      tools.map((tool) => [this.idOf(tool), tool]),
      owner,
    );
  }

  /** Its own settings, with the catalog's laid over them. */
  settingsOf({ name, settings }: NamedTool): ToolSettings {
    const rules = rulesFor(this.#catalogs.inForceIfAny?.catalog.tools ?? [], name);
    return rules === undefined ? settings : { ...settings, ...rules };
  }

  idOf(tool: NamedTool): string {
    return toolIdOf({ ...tool, settings: this.settingsOf(tool) });
  }

  /** Whether this process could carry out that call. */
  serves(toolId: string, call: Owner & { runId: string }): boolean {
    if (isRunByCaller(toolId)) return false;
    return toolId === UNRECORDED || this.#toolOfCall(toolId, call) !== undefined;
  }

  governs(name: string, owner: Owner): boolean {
    return this.#registered.named(name, owner).length > 0;
  }

  /** The tool that a name means for this user, in that run. */
  find(
    name: string,
    { principal, runId = "" }: { principal: Principal; runId?: string },
  ): Promise<GovernedTool | undefined> {
    const origin = this.#live.get(runId)?.tool.settings.origin;
    return chooseTool(this.#registered.named(name, principal), () => this.#servers.find(name, principal), origin);
  }

  async described(name: string, principal: Principal): Promise<DescribedTool | undefined> {
    const tool = await toolToPlan(this.#catalogs.inForceIfAny?.catalog, name, () => this.find(name, { principal }));
    if (tool === undefined || this.settingsOf(tool).hidden) return undefined;
    return { compiled: await this.catalogOf(tool), schema: await tool.schema() };
  }

  /** The first to ask is kept: a retry that joins the run does not change what was asked. */
  hold(runId: string, tool: GovernedTool): LiveCall {
    const live = this.#live.get(runId) ?? { tool };
    keepLatest(this.#live, runId, live);
    return live;
  }

  expectApproval(runId: string): void {
    const live = this.#live.get(runId);
    if (live !== undefined) live.isResumed = true;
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
    return this.#catalogAt(tool, versionOf(tool, schema), schema);
  }

  /** The same for a tool whose schema is at hand, once a catalog is in force. */
  catalogNow(tool: GovernedTool): CompiledCatalog {
    const schema = tool.schema();
    return this.#catalogAt(tool, versionOf(tool, schema), schema);
  }

  async catalogFor({ state, stored }: LoadedRun, action?: Action): Promise<CompiledCatalog | undefined> {
    // A person's decision is only recorded: the request that is open now may be gone when the write is reached.
    if (isRunByCaller(stored.tool) && action !== undefined && action.type !== "report") return undefined;
    const { runId, principal } = state;
    const isFormer = stored.tool === UNRECORDED;
    const toolId = isFormer ? toolOf(state) : stored.tool;
    const tool = this.#toolOfCall(toolId ?? "", { ...principal, runId });
    if (tool === undefined) return undefined;
    // An approval must not be spent on a server that is down.
    const isUnsent = state.root.steps.some((step) => step.isWrite && step.status === "PENDING" && !step.doubt);
    if (isUnsent && (await tool.isReachable?.(principal)) === false) return undefined;
    Object.assign(this.hold(runId, tool), { tool, isResumed: true });
    if (!isFormer) return this.catalogOf(tool);
    await this.#catalogs.inForceOrEmpty();
    return this.#catalogAt(tool, formerVersionOf(tool.code));
  }

  /** The very function that was asked, unless that is of a repeat from other surroundings. */
  #toolOfCall(toolId: string, call: Owner & { runId: string }): GovernedTool | undefined {
    const held = this.#live.get(call.runId)?.tool;
    const fits = held !== undefined && (held.surroundings === undefined || this.idOf(held) === toolId);
    return fits ? held : this.#registered.withId(toolId, call);
  }

  /** It holds no tool, so a catalog keeps no request alive. */
  #catalogAt(
    { name, settings, declared: own, isRunByCaller }: GovernedTool,
    version: string,
    schema?: unknown,
  ): CompiledCatalog {
    return this.#toolCatalogs.of(
      this.#catalogs.inForce,
      `${toolIdOf({ name, settings, isRunByCaller })} ${version}`,
      (base) => {
        const { runsAgentCode = false, ...declared } = own ?? {};
        const rules = rulesFor(base.tools, name);
        const fields = fieldsOfTool(name, { ...settings, ...rules });
        const run = this.#handler(name, fields.effect === "read", runsAgentCode);
        const both = rules?.version ? `${version} ${rules.version}` : version;
        return toolCatalog(base, { ...fields, ...declared, version: both, run }, settings, schema);
      },
    );
  }

  #subjectOf(tool: NamedTool): PolicySubject {
    const effect = isReadTool(this.settingsOf(tool)) ? "read" : "write";
    return { id: tool.name, origin: tool.name, effect, context: {}, run: { kind: "function" } };
  }

  /** For a call that has waited. */
  async #refuseIfUnfit(
    tool: GovernedTool,
    input: unknown,
    { principal: { tenant }, runId }: HandlerContext,
  ): Promise<void> {
    try {
      const { store } = await this.#storage.memory();
      await refuseIfOvertaken(store, { tenant, runId });
      if (this.settingsOf(tool).amendable) await refuseIfAmendedBadly(store, { tenant, runId }, tool, input);
    } catch (error) {
      // Whatever went wrong, the tool has not been called.
      throw new Refused(`It was not sent. ${messageOf(error)}`);
    }
  }

  #handler(name: string, isRead: boolean, runsAgentCode: boolean): HandlerFunction {
    const handler = async (facts: Facts, context: HandlerContext): Promise<{ value: unknown }> => {
      // A simulation has no caller, and makes reads.
      const simulated = isRead && !this.#live.has(context.runId) ? await this.find(name, context) : undefined;
      const live: LiveCall | undefined = simulated ? { tool: simulated } : this.#live.get(context.runId);
      if (live === undefined) throw new Refused("The tool is no longer governed for this user.");
      const settings = this.settingsOf(live.tool);
      if (settings.hidden) throw new Refused("It was not sent: the catalog has since hidden this tool.");
      if (live.isResumed && context.attempt === 1)
        await this.#refuseIfUnfit(live.tool, facts[TOOL_INPUT_FACT], context);
      return { value: await attempt(live, settings, facts[TOOL_INPUT_FACT], context) };
    };
    return Object.assign(handler, { toString: () => HANDLER_SOURCE }, runsAgentCode && { [RUNS_AGENT_CODE]: true });
  }
}

const versions = new Memo<string>(1000);

function versionOf({ name, settings, code }: GovernedTool, schema: unknown): string {
  const key = JSON.stringify([name, schema, settings]) + code;
  return (
    versions.get(key) ?? versions.remember(key, digestOf([name, schema, definitionDigest(settings, code)]).slice(0, 16))
  );
}
