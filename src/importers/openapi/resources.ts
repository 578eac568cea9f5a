import { camelCase, typeable, wordsOf } from "../names.js";
import { PLACEHOLDER } from "./parameters.js";

/** What a path parameter identifies, by its place in the path alone. */
export interface ResourceKey {
  /** Equal for the parameters that stand in the same place, whatever each path calls them. */
  place: string;
  /** Such as `order.line.id`. */
  name: string;
  /** What another resource would call it, such as `lineid`. Undefined if the path names no resource. */
  foreignName: string | undefined;
  /** The places of the parameters before it. */
  parents: string[];
}

const VERSION = /^(api|rest|v?\d[\d.-]*((alpha|beta)\d*)?)$/i;

/** By parameter name. */
export function resourceKeysOf(path: string): Map<string, ResourceKey> {
  const keys = new Map<string, ResourceKey>();
  for (const { 1: parameter = "", index } of path.matchAll(PLACEHOLDER)) {
    if (keys.has(parameter)) continue;
    const place = path.slice(0, index).replace(PLACEHOLDER, "{}");
    const resources = place
      .split("/")
      .filter((segment) => !VERSION.test(segment))
      .map((segment) => singular(wordsOf(segment)))
      .filter((words) => words.length > 0);
    const own = resources.at(-1);
    const field = withoutResource(wordsOf(parameter), own ?? []);
    const name = [...(own === undefined ? [["path"]] : resources), field].map((words) => typeable(camelCase(words)));
    const parents = [...keys.values()].map((key) => key.place);
    const foreignName = own && [...own, ...field].join("");
    // In /items/{id} and /items/{slug} the place is the same, and the value is not.
    keys.set(parameter, { place: `${place}{${field.join(" ")}}`, name: name.join("."), foreignName, parents });
  }
  return keys;
}

/** `petId` under /pets is the pet's `id`. */
function withoutResource(words: string[], resource: readonly string[]): string[] {
  const repeats = words.length > resource.length && resource.every((word, index) => words[index] === word);
  return repeats ? words.slice(resource.length) : words;
}

/** Rough, but it only has to give the same name every time. */
function singular(words: string[]): string[] {
  const last = words.at(-1);
  if (last === undefined || last.length < 4 || /(ss|us|is|series|news)$/.test(last)) return words;
  const one = last.replace(/(?<!mov|cook)ies$/, "y").replace(/(ss|sh|[^a]ch|x|tatus)es$/, "$1");
  return [...words.slice(0, -1), one === last ? last.replace(/s$/, "") : one];
}
