import { type Capability, isWrite } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import type { Goal } from "../../model/goal.js";
import { parsePhrase, phraseFault } from "../../model/trigger-phrase.js";
import { templatesFor } from "../../planner/templates/registry.js";
import { plainWords } from "../events/words.js";
import type { Artifact } from "./artifact.js";

/** Why this artifact cannot be put in force under this catalog, if it cannot. */
export function whyUnfit(catalog: Catalog, artifact: Artifact): string | undefined {
  if (artifact.kind === "task") return undefined;
  const goal = catalog.goals.get(artifact.goal);
  if (goal === undefined) return `The catalog has no goal "${artifact.goal}".`;
  if (artifact.kind === "trigger") return whyNoTrigger(catalog, goal, artifact.phrase);
  if (artifact.kind === "template") return whyNoTemplate(catalog, artifact.goal, artifact.steps);
  const capability = catalog.capabilities.get(artifact.capability);
  if (!capability?.provides.includes(artifact.fact))
    return `No capability "${artifact.capability}" provides "${artifact.fact}".`;
  return isWrite(capability) ? `Only a read can be preferred, and ${capability.id} is a write.` : undefined;
}

function whyNoTrigger(catalog: Catalog, goal: Goal, phrase: string): string | undefined {
  const fault = phraseFault(parsePhrase(phrase), [...goal.inputs, ...goal.optional]);
  if (fault !== undefined) return `The phrase "${phrase}" ${fault}.`;
  const words = plainWords(phrase);
  const owner = [...catalog.goals.values()].find(({ triggers }) => triggers.some((each) => plainWords(each) === words));
  return owner && `The catalog already makes "${phrase}" a trigger of ${owner.id}.`;
}

function whyNoTemplate(catalog: Catalog, goal: string, steps: readonly string[]): string | undefined {
  if (templatesFor(catalog, goal).length > 0) return `The catalog has its own template for ${goal}.`;
  for (const id of steps) {
    const capability = catalog.capabilities.get(id);
    if (capability === undefined) return `The catalog has no capability "${id}".`;
    const avoided = isWrite(capability) ? betterGuardedRival(catalog, capability) : undefined;
    if (avoided !== undefined) return `It would choose ${id} over ${avoided.id}, whose guards ${id} lacks.`;
  }
  return undefined;
}

function betterGuardedRival(catalog: Catalog, { provides, guards }: Capability): Capability | undefined {
  const own = new Set(guards.map(({ id }) => id));
  const rivals = provides.flatMap((fact) => catalog.providers.get(fact) ?? []);
  return rivals.find((rival) => rival.guards.some(({ id }) => !own.has(id)));
}
