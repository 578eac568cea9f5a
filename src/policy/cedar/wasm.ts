import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";

export type Cedar = typeof import("@cedar-policy/cedar-wasm/nodejs");

export interface Instance {
  cedar: Cedar;
  /** The ids of the policy sets that it has parsed. */
  preparsed: Set<string>;
}

/** Cedar never frees a parsed set, so a process that sees many catalogs starts afresh now and then. */
const MAX_PREPARSED_SETS = 2000;

let instance: Instance | undefined;

function instantiate(): Instance {
  // With such calls inlined, Node.js 20 aborts under load.
  setFlagsFromString("--no-turbo-inline-js-wasm-calls");
  const require = createRequire(import.meta.url);
  const path = require.resolve("@cedar-policy/cedar-wasm/nodejs");
  // A copy of our own, which nobody else can corrupt and which we can discard.
  delete require.cache[path];
  const cedar = require(path) as Cedar;
  delete require.cache[path];
  return { cedar, preparsed: new Set() };
}

/** A throw leaves the WebAssembly instance corrupt, so the next call gets a new one. */
export function withCedar<Result>(use: (instance: Instance) => Result): Result {
  if (instance === undefined || instance.preparsed.size > MAX_PREPARSED_SETS) instance = instantiate();
  try {
    return use(instance);
  } catch (error) {
    instance = undefined;
    throw error;
  }
}
