import { compact } from "./imported.js";
import { type Follow, flattened } from "./schema.js";
import { typesOf } from "./schema-keywords.js";

const OUTLINE_DEPTH = 2;

/**
 * A fact's schema that describes a value and refuses none. Servers stray from their documents, and a
 * reply that failed its schema would put a write that succeeded in doubt.
 */
export function documentedAs(node: unknown, follow: Follow): Record<string, unknown> {
  return compact({ "x-documented": outline(node, follow, OUTLINE_DEPTH) });
}

function outline(node: unknown, follow: Follow, levels: number): Record<string, unknown> {
  const flat = flattened(node, follow);
  const types = typesOf(flat);
  const type = types.length === 1 ? types[0] : types;
  if (levels === 0) return compact({ type });
  const properties = [...flat.properties].map(([name, schema]) => [name, outline(schema, follow, levels - 1)]);
  const items = flat.items === undefined ? undefined : outline(flat.items, follow, levels - 1);
  return compact({ type, properties: Object.fromEntries(properties), items });
}
