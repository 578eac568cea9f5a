import { at } from "../place.js";
import type { Problems } from "../problems.js";
import type { CapabilityFields } from "../schema/capability.js";
import type { Entry } from "./declarations.js";

/** Each field of a patch replaces the capability's whole. Later patches win. */
export function applyPatches(
  capabilities: ReadonlyMap<string, Entry<CapabilityFields>>,
  patches: readonly Entry<CapabilityFields>[],
  problems: Problems,
): void {
  for (const { value, place, broken } of patches) {
    const { patch: id = "", id: ownId, ...fields } = value;
    if (ownId !== undefined) {
      problems.error(
        "CONFLICTING_KEYS",
        at(place, "patch"),
        "it has both `id` and `patch`.",
        "`patch` stands in place of `id`.",
      );
    }
    const target = capabilities.get(id);
    if (target === undefined) {
      const hint = problems.suggest(id, capabilities.keys());
      problems.error("UNKNOWN_CAPABILITY", at(place, "patch"), `patch names the unknown capability "${id}".`, hint);
      continue;
    }
    const changes = Object.entries(fields).filter(([, field]) => field !== undefined);
    const patched = new Map(target.place.patched);
    for (const [key] of changes) patched.set(key, place);
    target.value = { ...target.value, ...Object.fromEntries(changes) };
    target.place = { ...target.place, patched };
    target.broken ||= broken;
  }
}
