import { outerNames } from "../../policy/write-meaning.js";
import type { Session } from "../session.js";
import type { Allowed } from "../steps/judge.js";

/** Whether a fact that a step reads is sensitive under any of its names. */
export function isSensitive(
  session: Session,
  { step, capability }: Pick<Allowed, "step" | "capability">,
  name: string,
): boolean {
  const outer = outerNames(capability, name);
  const sourceNames = step.sources.filter((source) => outer.includes(source.name)).map((source) => source.fact);
  return [name, ...outer, ...sourceNames].some((each) => session.world.catalog.facts.get(each)?.sensitive);
}
