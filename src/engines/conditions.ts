import type { Catalog } from "../model/catalog.js";
import type { Conditions, EvidenceOffer, Exclusion, PlanningRequest, PlanningResult } from "../model/planning.js";
import type { Principal } from "../model/principal.js";
import type { Released } from "../model/released.js";
import { isToolCatalog } from "../model/tool-call.js";
import type { Store } from "../store/store.js";
import type { Estimates, Releases } from "./advice.js";
import type { Circuits } from "./circuits.js";
import type { CompiledCatalog } from "./compiled-catalog.js";
import { findEvidence } from "./evidence/find.js";
import { evidenceSourcesOf } from "./evidence/sources.js";

export type Planning = Pick<CompiledCatalog, "catalog" | "planner">;

/** What Rumo remembers between runs, and plans by. */
export interface Memory {
  store: Store;
  circuits: Circuits;
  /** Plans in place of `rules.planner`, so that a server can move long searches off its thread. */
  plan?: ((compiled: Planning, request: PlanningRequest) => Promise<PlanningResult>) | undefined;
  estimates?: Estimates | undefined;
  releases?: Releases | undefined;
}

export interface Planned {
  catalog: Catalog;
  principal: Principal;
  goalId?: string;
  released?: Released | undefined;
  /** Encoded. Made only if the catalog keeps evidence. */
  inputs: () => ReadonlyMap<string, string>;
  /** Capabilities that the requester rules out. */
  down?: readonly string[] | undefined;
}

/** The state of the world that planning must take into account, or nothing if there is none. */
export async function conditionsFor(memory: Memory | undefined, planned: Planned): Promise<Conditions | undefined> {
  const { catalog, principal, down = [] } = planned;
  const conditions: Conditions = {};
  const unavailable: Exclusion[] = down.map((capabilityId) => ({ capabilityId, reason: "it is supposed to be down" }));
  if (memory !== undefined) {
    const open = await memory.circuits.open(principal.tenant, Date.now());
    if (open.length > 0) unavailable.push(...withAliases(catalog, open));
    // A call's guards are judged on fresh reads: nothing says which stored values the agent's other calls have outdated.
    const mayReuse = !isToolCatalog(catalog) && evidenceSourcesOf(catalog).reads.length > 0;
    const evidence = mayReuse ? await evidenceOffers(memory.store, planned) : [];
    if (evidence.length > 0) conditions.evidence = evidence;
    const waits = catalog.pools.size > 0 ? await poolWaits(memory.store, catalog) : [];
    if (waits.length > 0) conditions.poolWaitMs = Object.fromEntries(waits);
    // Estimates are worked out for one catalog at a time, and each tool has its own.
    const observed = isToolCatalog(catalog) ? undefined : memory.estimates;
    const estimates = await observed?.for(catalog, principal.tenant, planned.goalId);
    if (estimates?.length) conditions.estimates = estimates;
  }
  if (planned.released !== undefined) conditions.released = planned.released;
  if (unavailable.length > 0) conditions.unavailable = unavailable;
  return Object.keys(conditions).length > 0 ? conditions : undefined;
}

export async function planWith(
  compiled: Planning,
  memory: Memory | undefined,
  request: PlanningRequest,
): Promise<PlanningResult> {
  // A tool's catalog is small, and sending each to a planning thread would cost more than planning.
  return memory?.plan === undefined || isToolCatalog(compiled.catalog)
    ? compiled.planner.plan(request)
    : memory.plan(compiled, request);
}

/** A circuit belongs to the original capability, under whatever names it is used. */
function withAliases(catalog: Catalog, open: readonly Exclusion[]): Exclusion[] {
  return [...catalog.capabilities.values()].flatMap(({ id, origin }) =>
    open.filter((circuit) => circuit.capabilityId === origin).map((circuit) => ({ ...circuit, capabilityId: id })),
  );
}

async function evidenceOffers(store: Store, { catalog, principal, inputs }: Planned): Promise<EvidenceOffer[]> {
  const newest = new Map<string, EvidenceOffer>();
  for (const { fact, source } of await findEvidence(store, catalog, principal, inputs())) {
    if (!newest.has(fact)) newest.set(fact, { fact, source });
  }
  return [...newest.values()].sort((a, b) => (a.fact < b.fact ? -1 : 1));
}

/** A full pool serves its queue in rounds, each as long as the mean of the calls that use it. */
async function poolWaits(store: Store, catalog: Catalog): Promise<[string, number][]> {
  const waits: [string, number][] = [];
  for (const [id, { held, queued }] of await store.poolLoad()) {
    const pool = catalog.pools.get(id);
    const rounds = pool?.kind === "concurrency" && pool.capacity > 0 ? Math.floor((held + queued) / pool.capacity) : 0;
    if (rounds === 0) continue;
    const users = [...catalog.capabilities.values()].filter((capability) => Object.hasOwn(capability.uses, id));
    const meanMs = users.reduce((sum, capability) => sum + capability.latencyMs, 0) / Math.max(1, users.length);
    waits.push([id, Math.round(rounds * meanMs)]);
  }
  return waits.sort(([a], [b]) => (a < b ? -1 : 1));
}
