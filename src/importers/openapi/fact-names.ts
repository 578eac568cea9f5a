import { typeable, uniqueNames } from "../names.js";
import { readableNames } from "../readable-names.js";
import type { Operation } from "./operations.js";
import { type Parameter, PLACEHOLDER } from "./parameters.js";
import type { ApiRequest } from "./request.js";
import { resourceKeysOf } from "./resources.js";

/** Identifies a value before it has a name. Operations share a key where they share a path's parameter. */
export function sharedKey(operation: Operation, parameter: Parameter): string {
  const resource = parameter.place === "path" ? resourceKeysOf(operation.path).get(parameter.name) : undefined;
  return resource?.place ?? ownKey(operation, parameter);
}

function ownKey({ method, path }: Operation, { place, name }: Parameter): string {
  return JSON.stringify([method, path, place, name]);
}

function resultKey({ method, path }: Operation): string {
  return JSON.stringify([method, path]);
}

const SYMBOLS: Readonly<Record<string, string>> = { $: "dollar ", "[": ".", "!": " not", "~": " like", "@": "at " };

function spelled(symbol: string): string {
  return SYMBOLS[symbol] ?? symbol;
}

/** `orgs.org` for /orgs/{org}/teams. */
function pathTo({ name }: Parameter, { path }: Operation): string {
  const upTo = `${path.slice(0, path.indexOf(`{${name}}`))}/${name}`.replace(PLACEHOLDER, "/$1/");
  return upTo
    .split("/")
    .flatMap((segment) => (segment === "" ? [] : typeable(segment)))
    .join(".");
}

export class FactNames {
  readonly nameOf: (key: string) => string;
  /** The readable spelling of each name that ends in a hash. */
  readonly akas: ReadonlyMap<string, string>;

  /** `chained` holds the keys that some read provides. */
  constructor(
    requests: readonly ApiRequest[],
    private readonly chained: ReadonlySet<string>,
    prefix: string,
  ) {
    const wanted = new Map<string, string>();
    const spelledOut = new Map<string, string[]>();
    for (const { operation, parameters } of requests) {
      const owner = operation.aka ?? operation.id;
      wanted.set(resultKey(operation), `${operation.id}.result`);
      spelledOut.set(resultKey(operation), [`${owner}.reply`]);
      const resources = resourceKeysOf(operation.path);
      const names = ["result", ...parameters.map(({ name }) => typeable(name))];
      for (const parameter of parameters) {
        const key = this.keyOf(operation, parameter);
        const resource = resources.get(parameter.name);
        const name = typeable(parameter.name);
        const place = names.indexOf(name) === names.lastIndexOf(name) ? "" : `${parameter.place}.`;
        wanted.set(key, resource?.place === key ? prefix + resource.name : `${operation.id}.${place}${name}`);
        const own = `${owner}.${parameter.place}.${typeable(parameter.name.replace(/[^\p{L}\p{N}_\]]/gu, spelled))}`;
        if (!spelledOut.has(key))
          spelledOut.set(key, resource?.place === key ? [prefix + pathTo(parameter, operation), own] : [own]);
      }
    }
    this.nameOf = uniqueNames(wanted);
    const hashed = [...spelledOut].filter(([key]) => this.nameOf(key) !== wanted.get(key));
    // A name that several wanted goes to none of them here either.
    this.akas = readableNames(new Map(hashed.map(([key, names]) => [this.nameOf(key), names])), wanted.values());
  }

  /** A write never takes a fact that a read provides, or the planner could choose its target. */
  keyOf(operation: Operation, parameter: Parameter): string {
    const key = sharedKey(operation, parameter);
    return !operation.isRead && this.chained.has(key) ? ownKey(operation, parameter) : key;
  }

  /** The facts that reads call something else, each with that name. */
  renamedIn({ operation, parameters }: ApiRequest): [own: string, shared: string][] {
    return parameters
      .filter((parameter) => this.keyOf(operation, parameter) !== sharedKey(operation, parameter))
      .map((parameter) => [this.of(operation, parameter), this.nameOf(sharedKey(operation, parameter))]);
  }

  of(operation: Operation, parameter: Parameter): string {
    return this.nameOf(this.keyOf(operation, parameter));
  }

  resultOf(operation: Operation): string {
    return this.nameOf(resultKey(operation));
  }
}
