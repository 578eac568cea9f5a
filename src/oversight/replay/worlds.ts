import { contentBehind, type JudgedSettings } from "../../catalog/assemble.js";
import { restoreCatalog } from "../../catalog/snapshot.js";
import { rulesFor } from "../../catalog/tool-rules.js";
import { judgedOf, toolCatalog } from "../../catalog/tools/tool-catalog.js";
import { fieldsOfTool } from "../../catalog/tools/tool-draft.js";
import type { Capability } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import { RumoError } from "../../model/diagnostic.js";
import type { RunEvent } from "../../model/events.js";
import { RUNS_AGENT_CODE } from "../../model/handler.js";
import { standsForTool } from "../../model/tool-call.js";
import { asksAfterUntrusted, isStillUntrusted } from "../../runs/exposure.js";
import type { World } from "../../runtime/session.js";
import { isToolCall, type RunState, toolOf } from "../../runtime/state/run-state.js";
import { asItTrusted, distrustsMore } from "./trust.js";

/** The rules that a run was under, and those that it is replayed under. */
export interface Worlds {
  recorded: Catalog;
  tried: World;
  /** The tried catalog's own capabilities. A tool's catalog has only those that the tool needs. */
  capabilities: Catalog["capabilities"];
  /** Why the run's tool cannot be called under the tried catalog. */
  obstacle?: string;
  /** Whether a run with no `afterUntrusted` on record might have had one under the tried catalog. */
  missesExposures: { ofAgents: boolean; ofPeople: boolean };
}

export function capabilityIn({ tried, capabilities }: Worlds, id: string): Capability | undefined {
  return tried.catalog.capabilities.get(id) ?? capabilities.get(id);
}

/** A catalog that runs were stored with. */
export class Snapshot {
  readonly #ofGoals: Worlds;
  /** One of the first format holds every tool of its program. */
  readonly #byTool = new Map<string, Worlds>();

  /** The catalog `inForce` stands in where a call's snapshot does not say what its catalog trusted. */
  constructor(text: string, tried: World, inForce: Catalog) {
    const recorded = restoreCatalog(text);
    const { catalog } = tried;
    const matters = asksAfterUntrusted(catalog);
    const ofAgents = matters && distrustsMore(asItTrusted(recorded, catalog, inForce), catalog);
    // A person's exposures are looked up only if policy asks.
    const ofPeople = ofAgents || (matters && !asksAfterUntrusted(recorded));
    this.#ofGoals = { recorded, tried, capabilities: catalog.capabilities, missesExposures: { ofAgents, ofPeople } };
  }

  /** How a run would have begun: a source that the tried catalog trusts is no outside text. */
  beginningOf(created: RunEvent<"RUN_CREATED">): RunEvent<"RUN_CREATED"> {
    const sources = created.afterUntrusted?.filter((id) => isStillUntrusted(this.#ofGoals.tried.catalog, id));
    return { ...created, afterUntrusted: sources?.length ? sources : undefined };
  }

  worldsOf(state: RunState): Worlds {
    const tool = isToolCall(state) ? this.#ofGoals.recorded.capabilities.get(toolOf(state)) : undefined;
    if (tool === undefined || !standsForTool(tool)) return this.#ofGoals;
    const worlds = this.#byTool.get(tool.id) ?? withTool(this.#ofGoals, tool);
    this.#byTool.set(tool.id, worlds);
    return worlds;
  }
}

/** A governed tool is made from its snapshot, so it need not be at hand. */
function withTool(worlds: Worlds, tool: Capability): Worlds {
  const { tried } = worlds;
  const rules = rulesFor(tried.catalog.tools, tool.id);
  if (rules?.hidden) return { ...worlds, obstacle: `The tool "${tool.id}" is hidden.` };
  try {
    const fields = fieldsOfTool(tool.id, { ...settingsOf(tool, worlds), ...rules });
    const run = Object.assign(() => ({}), tool.alwaysConfirmed && { [RUNS_AGENT_CODE]: true });
    return { ...worlds, tried: { catalog: toolCatalog(tried.catalog, { ...fields, run }), policy: tried.policy } };
  } catch (error) {
    if (!(error instanceof RumoError)) throw error;
    return { ...worlds, obstacle: error.message };
  }
}

/** A check or a compensation that the tried catalog lacks went with its setting. */
function settingsOf(tool: Capability, { recorded, capabilities }: Worlds): JudgedSettings {
  // A snapshot of the first format does not say which settings came from the catalog.
  const own = contentBehind(recorded).ownSettings ?? judgedOf({ ...tool, resource: [...tool.resource] });
  const ifKept = (id: string | undefined): string | undefined => (id && capabilities.has(id) ? id : undefined);
  return { ...own, verify: own.verify === false ? false : ifKept(own.verify), compensation: ifKept(own.compensation) };
}
