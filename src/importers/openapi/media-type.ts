import { alternativesOf, flattened } from "../schema.js";
import { typesOf } from "../schema-keywords.js";
import type { ApiDocument } from "./document.js";
import type { Operation } from "./operations.js";
import { JSON_MEDIA } from "./parameters.js";

export const FORM = "application/x-www-form-urlencoded";
export const MULTIPART = "multipart/form-data";
export const JSON_PATCH = /^application\/json-patch\+json/i;
export const MERGE_PATCH = /^application\/(strategic-)?merge-patch\+json/i;

const PREFERENCE = [
  /^application\/json\s*(;|$)/i,
  JSON_MEDIA,
  /^(\*|application)\/\*/,
  /form-urlencoded/i,
  /form-data/i,
];

/** The type to send, of those offered, each with its schema. One that its schema contradicts is the last resort. */
export function chooseMediaType(
  offered: ReadonlyMap<string, unknown>,
  { id }: Operation,
  document: ApiDocument,
): string | undefined {
  const types = [...offered.keys()];
  const ranked = [...PREFERENCE.flatMap((pattern) => types.filter((type) => pattern.test(type))), ...types];
  const chosen = ranked.find((type) => agrees(type, offered.get(type), document)) ?? ranked[0];
  const others = types.filter((type) => type !== chosen).join(" or ");
  if (others !== "") document.warnings.add("ALTERNATIVE_UNUSED", `${id}: it sends ${chosen}, not ${others}.`);
  return chosen;
}

export function agrees(type: string, schema: unknown, { follow }: ApiDocument): boolean {
  const isList = alternativesOf(schema, follow).some((each) => each.items || typesOf(each).includes("array"));
  if (JSON_PATCH.test(type)) return isList;
  if (MERGE_PATCH.test(type)) return !isList;
  return !JSON_MEDIA.test(type) || flattened(schema, follow).format !== "binary";
}

/** A type to send, for one that may have a `*`. */
export function concreteType(offered: string, schema: unknown, document: ApiDocument): string {
  if (!offered.includes("*")) return offered;
  if (offered.startsWith("text/")) return "text/plain";
  const mayBeJson = /^(\*|application)\//.test(offered) && agrees("application/json", schema, document);
  return mayBeJson ? "application/json" : "application/octet-stream";
}
