import type { Capability } from "../../model/capability.js";
import { digestOf } from "../../model/digest.js";
import { memoise } from "../../model/memoise.js";
import { standsForTool } from "../../model/tool-call.js";
import type { Step } from "../../runtime/state/step.js";
import { capabilityIn, type Worlds } from "./worlds.js";

/** The keys of a handler that say where it runs or how it signs in. They, and its code, count as the outside world. */
const INCIDENTAL = new Set(["call", "sourceDigest", "digest", "cwd", "folder", "server", "env", "headers", "cookies"]);

const callOf = memoise(({ run, inputs, with: bound, for: list }: Capability): string => {
  const stated = Object.entries(run ?? {}).filter(
    ([key]) => !INCIDENTAL.has(key) && !(key === "path" && run?.kind === "module"),
  );
  return digestOf([Object.fromEntries(stated), inputs.toSorted(), { ...bound }, list ?? null]);
});

/** A step's capability as it was, and under the tried catalog. */
export function versionsOf(worlds: Worlds, step: Step): [then: Capability | undefined, now: Capability | undefined] {
  const id = step.planned?.reuses?.source ?? step.capabilityId;
  return [worlds.recorded.capabilities.get(id), capabilityIn(worlds, id)];
}

/** Whether both would get this fact by the same call, and pick it from the answer in the same way. */
export function makeAlike(then: Capability, now: Capability | undefined, fact: string): boolean {
  if (now === undefined || !now.provides.includes(fact)) return false;
  return standsForTool(then) || (callOf(then) === callOf(now) && pickOf(then, fact) === pickOf(now, fact));
}

function pickOf({ provides, outputs, extract, outputSchema }: Capability, fact: string): string {
  const inner = outputs[provides.indexOf(fact)] ?? fact;
  if (extract !== undefined) return `extract ${extract[inner]}`;
  return outputSchema === undefined && outputs.length === 1 ? "whole" : `field ${inner}`;
}
