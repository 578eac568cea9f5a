import { matchesGlob } from "../../catalog/glob.js";
import type { Capability } from "../../model/capability.js";

/** A glob that names a capability names every `use` of it. */
export function isNamedBy(globs: readonly string[], { id, origin }: Pick<Capability, "id" | "origin">): boolean {
  return globs.some((glob) => matchesGlob(glob, id) || matchesGlob(glob, origin));
}
