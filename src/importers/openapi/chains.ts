import { stringifyJson } from "../../model/json.js";
import { wordsOf } from "../names.js";
import { pointerKeys } from "../pointer.js";
import { flattened } from "../schema.js";
import { type Fields, typesOf } from "../schema-keywords.js";
import { celString } from "../text.js";
import { type ApiDocument, recordOf } from "./document.js";
import { sharedKey } from "./fact-names.js";
import type { Parameter } from "./parameters.js";
import type { ApiRequest } from "./request.js";
import { type ResourceKey, resourceKeysOf } from "./resources.js";
import { resultSchemaOf, successesOf } from "./responses.js";

/** The parameters of other reads that a read provides: each one's key, to where its value is. */
export type Provisions = Map<string, Provision>;
export type Provision = { expression: string } | { parameter: Parameter };

const LINK_PLACES = { path: "path", query: "query", headers: "header", cookies: "cookie", body: "body", whole: "body" };
const KEY_TYPES = new Set(["string", "integer", "number"]);

/** Finds which reads lead to which. A write neither starts a chain nor ends one. */
export class Chains {
  readonly #resources = new Map<string, Map<string, ResourceKey>>();

  constructor(
    private readonly requests: readonly ApiRequest[],
    private readonly document: ApiDocument,
  ) {
    for (const { operation } of requests.filter(isRunnableRead)) {
      for (const key of resourceKeysOf(operation.path).values()) {
        if (key.foreignName === undefined) continue;
        const namesakes = this.#resources.get(key.foreignName) ?? new Map<string, ResourceKey>();
        this.#resources.set(key.foreignName, namesakes.set(key.place, key));
      }
    }
  }

  provisionsOf(source: ApiRequest): Provisions {
    const taken = new Set(source.parameters.map((parameter) => sharedKey(source.operation, parameter)));
    const provisions: Provisions = isRunnableRead(source) ? this.#foreignKeys(source, taken) : new Map();
    for (const [key, options] of this.#links(source, taken)) {
      const distinct = new Map(options.map((option) => [JSON.stringify(option, withoutSchemas), option]));
      const [only] = distinct.values();
      if (distinct.size === 1 && only !== undefined) {
        provisions.set(key, only);
        continue;
      }
      provisions.delete(key);
      this.#warn(source, `its links give ${key} different values, so none is followed`);
    }
    return provisions;
  }

  /** A result's `customerId` is the `{id}` of /customers/{id}. A bare `id` is never another resource's. */
  #foreignKeys(source: ApiRequest, taken: ReadonlySet<string>): Provisions {
    const { follow } = this.document;
    const provisions: Provisions = new Map();
    for (const [name, schema] of flattened(resultSchemaOf(source.operation, this.document), follow).properties) {
      const namesakes = [...(this.#resources.get(wordsOf(name).join(""))?.values() ?? [])];
      const [key, ...rivals] = namesakes.filter(({ parents }) => parents.every((parent) => taken.has(parent)));
      if (key === undefined || rivals.length > 0 || taken.has(key.place)) continue;
      const isKey = typesOf(flattened(schema, follow)).some((type) => KEY_TYPES.has(type));
      if (isKey) provisions.set(key.place, { expression: fieldOf("result", [name]) });
    }
    return provisions;
  }

  #links(source: ApiRequest, taken: ReadonlySet<string>): Map<string, Provision[]> {
    const found = new Map<string, Provision[]>();
    const links = successesOf(source.operation, this.document).flatMap(({ links }) => Object.entries(recordOf(links)));
    for (const [name, node] of links) {
      const provisions = this.#follow(source, this.document.resolved(node) ?? {}, taken);
      if (typeof provisions === "string") this.#warn(source, `the link "${name}" is not followed: ${provisions}`);
      else for (const [key, provision] of provisions) found.set(key, [...(found.get(key) ?? []), provision]);
    }
    return found;
  }

  /** What a link provides, or why it cannot be followed. */
  #follow(source: ApiRequest, link: Fields, taken: ReadonlySet<string>): Provisions | string {
    const target = this.#targetOf(link);
    if (target === undefined) return "it names no one operation of this document";
    if (!target.operation.isRead) return `${target.operation.id} is a write, whose target the caller chooses`;
    if (!isRunnableRead(source)) return "a plan could then make this call only to get a read's parameter";
    const provisions: Provisions = new Map();
    for (const [name, value] of Object.entries(recordOf(link.parameters))) {
      const parameter = parameterNamed(target, name);
      if (parameter === undefined) return `${target.operation.id} has no parameter "${name}"`;
      const provision = this.#provisionOf(source, value);
      if (provision === undefined) return `${stringifyJson(value)} is not one value of the request or the reply`;
      const key = sharedKey(target.operation, parameter);
      const isPassedOn = "parameter" in provision && sharedKey(source.operation, provision.parameter) === key;
      if (!taken.has(key)) provisions.set(key, provision);
      else if (!isPassedOn) this.#warn(source, `${target.operation.id} takes the same "${name}", not ${value}`);
    }
    return provisions;
  }

  #targetOf(link: Fields): ApiRequest | undefined {
    const { operationRef, operationId } = link;
    const referred = typeof operationRef === "string" ? this.document.target(operationRef, link) : undefined;
    const matches = this.requests.filter(({ operation: { node, fields } }) =>
      operationId === undefined ? node === referred || fields === referred : fields.operationId === operationId,
    );
    return matches.length === 1 ? matches[0] : undefined;
  }

  #provisionOf(source: ApiRequest, value: unknown): Provision | undefined {
    if (typeof value !== "string" || !/^\$|\{\$/.test(value)) return { expression: stringifyJson(value) };
    const [, requested] = /^\$request\.((?:path|query|header)\..+)$/.exec(value) ?? [];
    const parameter = requested === undefined ? undefined : parameterNamed(source, requested);
    if (parameter !== undefined) return { parameter };
    const [, header] = /^\$response\.header\.(.+)$/.exec(value) ?? [];
    if (header !== undefined) return { expression: fieldOf("response.headers", [header.toLowerCase()]) };
    const [isBody, pointer = ""] = /^\$response\.body(?:#(\/.*)?)?$/.exec(value) ?? [];
    if (isBody === undefined) return undefined;
    const keys = this.#typedKeys(resultSchemaOf(source.operation, this.document), pointerKeys(pointer));
    return keys && { expression: fieldOf("result", keys) };
  }

  /** A list's keys become numbers. Undefined if the pointer reads a field of a list, and so of no one item. */
  #typedKeys(schema: unknown, keys: readonly string[]): (string | number)[] | undefined {
    const typed: (string | number)[] = [];
    let node = schema;
    for (const key of keys) {
      const flat = flattened(node, this.document.follow);
      const isList = typesOf(flat).includes("array");
      if (isList && !/^\d{1,9}$/.test(key)) return undefined;
      typed.push(isList ? Number(key) : key);
      node = isList ? flat.items : flat.properties.get(key);
    }
    return typed;
  }

  #warn({ operation }: ApiRequest, message: string): void {
    const hint = "To pass a value on, write an alias with `use` and `with`.";
    this.document.warnings.add("LINK_NOT_FOLLOWED", `${operation.id}: ${message}.`, hint);
  }
}

function isRunnableRead({ operation, access }: ApiRequest): boolean {
  return operation.isRead && access !== undefined;
}

function withoutSchemas(key: string, value: unknown): unknown {
  return key === "schema" ? undefined : value;
}

function parameterNamed({ parameters }: ApiRequest, name: string): Parameter | undefined {
  return (
    parameters.find((each) => name === `${LINK_PLACES[each.place]}.${each.name}`) ??
    parameters.find((each) => each.name === name)
  );
}

/** Null where the field is missing, so that a read does not fail for a chain that nobody asked for. */
function fieldOf(root: string, keys: readonly (string | number)[]): string {
  const tests: string[] = [];
  let value = root;
  for (const key of keys) {
    const isIndex = typeof key === "number";
    const has = isIndex ? `size(${value}) > ${key}` : `${celString(key)} in ${value}`;
    tests.push(`type(${value}) == ${isIndex ? "list" : "map"} && ${has}`);
    value += `[${isIndex ? key : celString(key)}]`;
  }
  return tests.length === 0 ? value : `${tests.join(" && ")} ? ${value} : null`;
}
