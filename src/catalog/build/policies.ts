import { resolve } from "node:path";
import type { PolicySource } from "../../model/catalog.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import { readText } from "../reading/text.js";
import { Unreadable } from "../reading/unreadable.js";
import type { PolicyFields } from "../schema/rules.js";
import type { Entry } from "./declarations.js";

/** Undefined, with the reason reported, if it has no text to give. */
export function policyOf({ value, place, broken }: Entry<PolicyFields>, problems: Problems): PolicySource | undefined {
  const { tenant } = value;
  const layer = value.layer ?? (tenant === undefined ? "global" : "tenant");
  if (layer === "global" && tenant !== undefined) {
    const hint = "Remove `layer`: naming a tenant implies the tenant layer.";
    problems.error("CONFLICTING_KEYS", at(place, "layer"), "a global policy cannot name a tenant.", hint);
  }
  if (value.text !== undefined && value.file === undefined) {
    const { document, path } = at(place, "text");
    return { text: value.text, layer, tenant, file: document.file, line: document.textLine?.(path) };
  }
  if (value.file === undefined || value.text !== undefined) {
    if (!broken)
      problems.error("CONFLICTING_KEYS", place, "it needs either `file` or `text`.", "Give exactly one of them.");
    return undefined;
  }
  const file = resolve(place.document.folder, value.file);
  try {
    return { text: readText(file), layer, tenant, file, line: 1 };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const { code, message, hint, position } = error;
    if (position === undefined) problems.error(code, at(place, "file"), message, hint);
    else problems.add({ code, message, file, ...position, hint });
    return undefined;
  }
}
