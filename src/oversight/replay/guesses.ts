import { type Capability, isWrite } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import { Step } from "../../runtime/state/step.js";
import { beside, type Occasion } from "./occasion.js";

/** All that a plan for these goals, with this write, may use. Each comes before those that it needs. */
export function mayUse(
  { goals, capabilities, providers }: Catalog,
  goalIds: readonly (string | undefined)[],
  writeId?: string,
): Map<string, Capability> {
  const named = goalIds.flatMap((id) => goals.get(id ?? "") ?? []);
  const pursued = [...named, ...named.flatMap(({ each }) => goals.get(each?.goal ?? "") ?? [])];
  const used = new Map<string, Capability>();
  const add = (id: string | false | undefined): void => {
    const capability = id ? capabilities.get(id) : undefined;
    if (capability !== undefined) used.set(capability.id, capability);
  };
  const want = (fact: string): void => {
    for (const { id } of providers.get(fact) ?? []) add(id);
  };
  add(writeId);
  for (const id of pursued.flatMap(({ mandatory }) => mandatory)) add(id);
  for (const { fact } of pursued.flatMap(({ achieve }) => achieve)) want(fact);
  for (const { needs, verify } of used.values()) {
    for (const fact of needs) want(fact);
    add(verify);
  }
  return used;
}

/** The writes that this occasion's track might send for a goal that it has no plan for, in a likely order. */
export function guessedWrites(occasion: Occasion, goalId: string | undefined): Occasion[] {
  const { track } = occasion.step;
  return [...mayUse(occasion.worlds.tried.catalog, [goalId]).values()]
    .filter((capability) => isWrite(capability) && !capability.provides.some((fact) => track.inputs.has(fact)))
    .map(({ id, effect }) => beside(occasion, new Step("", id, effect, track)))
    .reverse();
}
