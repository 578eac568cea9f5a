import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "../../model/catalog.js";
import type { ValueRef } from "../../model/events.js";
import { declaredGoalOf } from "../../model/tool-call.js";
import type { Track } from "../../runtime/state/track.js";
import { denying, type Occasion } from "./occasion.js";
import { versionsOf } from "./recipes.js";
import { NO_PLAN_KNOWN, type Outcome, type Ruling } from "./report.js";
import type { Scene } from "./scene.js";

/** By a run's root, or by its items once it has them. A long list is checked once, not for each of its writes. */
const refusals = new WeakMap<Track | Track[], Outcome | undefined>();

/** What the tried catalog has against a request as a whole: its goal, its inputs or those of any of its items. */
export function refusalOfRequest(scene: Scene): Outcome | undefined {
  const { root, items } = scene.session.state;
  const key = items ?? root;
  if (!refusals.has(key)) refusals.set(key, refusalOfGoal(scene) ?? refusalOfInputs(scene, [root, ...(items ?? [])]));
  return refusals.get(key);
}

function refusalOfGoal({ session, worlds }: Scene): Outcome | undefined {
  const id = declaredGoalOf(session.state.created) ?? "";
  const [then, now] = [worlds.recorded, worlds.tried.catalog].map(({ goals }) => goals.get(id));
  if (then === undefined) return undefined;
  if (now === undefined) return denying([], `The goal "${id}" is not in the catalog.`);
  const { inputs } = session.state.root;
  const lacking = now.inputs.find((name) => !then.inputs.includes(name) && !inputs.has(name));
  if (lacking !== undefined) return denying([], `The goal "${id}" needs the input "${lacking}".`);
  const taken = [...now.inputs, ...now.optional];
  const extra = [...then.inputs, ...then.optional].find((name) => inputs.has(name) && !taken.includes(name));
  if (extra !== undefined) return denying([], `The goal "${id}" has no input "${extra}".`);
  return then.each?.goal === now.each?.goal ? undefined : NO_PLAN_KNOWN;
}

function refusalOfInputs(scene: Scene, tracks: readonly Track[]): Ruling | undefined {
  const { worlds, drifts } = scene;
  const isKept = (track: Track, name: string): boolean => !drifts.of(worlds, track, { name, fact: name }).isRemade;
  return tracks
    .flatMap((track) => [...track.inputs].map(([name, { ref }]) => isKept(track, name) && misfit(scene, name, ref)))
    .find((denial): denial is Ruling => Boolean(denial));
}

/** The denial of what rests on this value, if its fact's schema has changed and no longer takes it. */
export function misfit({ session, worlds }: Scene, fact: string, ref: ValueRef | undefined): Ruling | undefined {
  const schemaIn = ({ facts }: Catalog): unknown => facts.get(fact)?.schema;
  const { catalog } = worlds.tried;
  if (ref === undefined || isDeepStrictEqual(schemaIn(worlds.recorded), schemaIn(catalog))) return undefined;
  const problem = catalog.checkFact(fact, session.vault.get(ref));
  return problem === undefined ? undefined : denying([], `"${fact}" does not fit its schema: ${problem}`);
}

export function hasOtherInputSchema({ worlds, step }: Occasion): boolean {
  const [then, now] = versionsOf(worlds, step);
  return !isDeepStrictEqual(then?.inputSchema, now?.inputSchema);
}
