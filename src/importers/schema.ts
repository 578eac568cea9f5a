import { isRecord } from "../model/facts.js";
import { compact } from "./imported.js";
import { type Fields, plainKeywords } from "./schema-keywords.js";

/** The target of a node's `$ref`, one hop. Undefined if it cannot be had. */
export type Follow = (node: Fields) => unknown;

export interface PortableSchema {
  schema: Record<string, unknown>;
  /** What Rumo will not check, in words. */
  unchecked: string[];
}

/** Each fact carries its own copy, and each is compiled whenever the catalog loads. */
const MAX_NODES = 120;
const DEPTHS = [8, 4, 3, 2, 1, 0];
const MAX_NESTING = 24;

/**
 * A self-contained JSON Schema 2020-12 for an input. It accepts all that the original does, and may accept
 * more: the server has the last word. References are written out, and circular ones go under `$defs`.
 */
export function portableSchema(node: unknown, follow: Follow): PortableSchema {
  for (const depth of DEPTHS) {
    const conversion = new Conversion(follow, depth);
    const schema = conversion.convert(node, 0);
    if (conversion.nodes > MAX_NODES) continue;
    const $defs = conversion.definitions;
    return { schema: { ...schema, ...compact({ $defs }) }, unchecked: [...conversion.dropped] };
  }
  return { schema: {}, unchecked: ["its schema, which is too large"] };
}

class Conversion {
  nodes = 0;
  readonly dropped = new Set<string>();
  readonly definitions: Record<string, unknown> = {};
  /** The schemas being converted, each with the depth in the value at which it began. */
  readonly #open = new Map<Fields, number>();
  readonly #circular = new Map<Fields, string>();

  constructor(
    private readonly follow: Follow,
    private readonly maxDepth: number,
  ) {}

  convert(node: unknown, depth: number): Record<string, unknown> {
    if (!isRecord(node) || this.nodes > MAX_NODES) return {};
    const openedAt = this.#open.get(node);
    // A parent that lists its children, which extend it, adds nothing and would never end.
    if (openedAt === depth) return {};
    if (openedAt !== undefined || this.#circular.has(node)) return this.#referTo(node);
    if (depth > this.maxDepth || this.#open.size > MAX_NESTING) {
      this.dropped.add("its deepest fields");
      return {};
    }
    this.#open.set(node, depth);
    const converted = this.#withReference(node, depth);
    this.#open.delete(node);
    const name = this.#circular.get(node);
    if (name === undefined) return converted;
    this.definitions[name] = converted;
    return this.#referTo(node);
  }

  #referTo(node: Fields): Record<string, unknown> {
    const name = this.#circular.get(node) ?? `circular${this.#circular.size + 1}`;
    this.#circular.set(node, name);
    return { $ref: `#/$defs/${name}` };
  }

  #withReference(node: Fields, depth: number): Record<string, unknown> {
    // Beside a reference, the older versions ignore every keyword, so enforcing them could refuse a valid value.
    const isReference = typeof node.$ref === "string";
    if (isReference && Object.keys(plainKeywords(node, this.dropped)).some((keyword) => keyword !== "default")) {
      this.dropped.add("keywords beside $ref");
    }
    const target = isReference ? this.follow(node) : node;
    if (target === undefined) this.dropped.add("a schema that it refers to");
    const converted = isReference ? this.convert(target, depth) : this.#own(node, depth);
    const needsNull = node.nullable === true && (isReference || converted.allOf || converted.anyOf);
    return needsNull ? { anyOf: [converted, { type: "null" }] } : converted;
  }

  #own(node: Fields, depth: number): Record<string, unknown> {
    this.nodes++;
    const parts = (list: unknown): Record<string, unknown>[] =>
      Array.isArray(list) ? list.map((part) => this.convert(part, depth)) : [];
    // A loosened branch may overlap another, which `oneOf` would refuse.
    const [anyOf, secondChoice] = [parts(node.anyOf), parts(node.oneOf)].filter((choice) => choice.length > 0);
    if (Array.isArray(node.items)) this.dropped.add("items");
    const structure = compact({
      ...this.#objectKeywords(node, depth),
      items: node.prefixItems === undefined ? this.convert(node.items, depth + 1) : undefined,
      allOf: [...parts(node.allOf), ...(secondChoice ? [{ anyOf: secondChoice }] : [])],
      anyOf,
    });
    return { ...plainKeywords(node, this.dropped), ...structure };
  }

  #objectKeywords(node: Fields, depth: number): Record<string, unknown> {
    const given = isRecord(node.properties) ? node.properties : {};
    const properties = Object.entries(given).map(([name, property]) => [name, this.convert(property, depth + 1)]);
    const isSent = (name: unknown): boolean => typeof name === "string" && !isReadOnly(given[name], this.follow);
    const others = node.patternProperties === undefined ? node.additionalProperties : undefined;
    return {
      properties: Object.fromEntries(properties),
      required: Array.isArray(node.required) ? [...new Set(node.required.filter(isSent))] : undefined,
      additionalProperties: others === false ? false : this.convert(others, depth + 1),
    };
  }
}

export function isReadOnly(node: unknown, follow: Follow): boolean {
  return flattened(node, follow).readOnly === true;
}

export interface FlatSchema extends Fields {
  /** A property that `allOf` repeats has all of its schemas. */
  properties: Map<string, unknown>;
  required: Set<string>;
  /** What any of its parts lists under `anyOf` or `oneOf`. */
  choices: unknown[];
}

/** One level of a schema, with its references followed and its `allOf` merged. */
export function flattened(node: unknown, follow: Follow): FlatSchema {
  const properties = new Map<string, unknown>();
  const required = new Set<string>();
  const choices: unknown[] = [];
  let keywords: Fields = {};
  // A set's iterator also visits what is added to it on the way, and nothing twice.
  const parts = new Set([node]);
  for (const part of parts) {
    if (!isRecord(part)) continue;
    keywords = { ...part, ...keywords };
    if (typeof part.$ref === "string") parts.add(follow(part));
    for (const inner of Array.isArray(part.allOf) ? part.allOf : []) parts.add(inner);
    for (const list of [part.anyOf, part.oneOf]) if (Array.isArray(list)) choices.push(...list);
    for (const name of Array.isArray(part.required) ? part.required : []) required.add(String(name));
    for (const [name, schema] of Object.entries(isRecord(part.properties) ? part.properties : {})) {
      properties.set(name, properties.has(name) ? { allOf: [properties.get(name), schema] } : schema);
    }
  }
  return { ...keywords, properties, required, choices };
}

/** A schema, and then each choice under its `anyOf` and `oneOf`, at any depth. */
export function alternativesOf(node: unknown, follow: Follow): FlatSchema[] {
  const found: FlatSchema[] = [];
  const nodes = new Set([node]);
  for (const each of nodes) {
    const flat = flattened(each, follow);
    found.push(flat);
    for (const choice of flat.choices) nodes.add(choice);
  }
  return found;
}
