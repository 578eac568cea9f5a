import { RumoError } from "../model/diagnostic.js";
import { sha256 } from "../model/digest.js";
import type { ImportOptions } from "./imported.js";

export const MAX_ID_LENGTH = 64;
const SUFFIX_LENGTH = 8;

export function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll}|\d)(\p{Lu})/gu, "$1 $2").replace(/(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, "$1 $2");
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function camelCase(words: readonly string[]): string {
  return words.map((word, index) => (index === 0 ? word : word.charAt(0).toUpperCase() + word.slice(1))).join("");
}

/** An id that policy, globs and model providers all take as it is. Empty if nothing is left. */
export function idOf(text: string): string {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "");
  return plain
    .split(/[^\w.-]+/)
    .filter((part) => part !== "")
    .join("_");
}

/** Part of a fact's name that needs no quotes after `--input`. */
export function typeable(name: string): string {
  const spelled = name.replaceAll("<", " lt ").replaceAll(">", " gt ");
  return spelled.match(/[\p{L}\p{N}_.-]+/gu)?.join("_") ?? "value";
}

export function envName(...parts: string[]): string {
  const words = parts.flatMap((part) => wordsOf(idOf(part)));
  return words.join("_").toUpperCase().replace(/^\d/, "API_$&");
}

export function sourceName(given: string | undefined, title: unknown, fallback: string): string {
  const words = wordsOf(idOf(given ?? (typeof title === "string" ? title : "")));
  if (given !== undefined && words.length === 0) throw badOption("The name must hold a letter or a digit.");
  return (given === undefined ? words.slice(0, 3) : words).join("-") || fallback;
}

export function prefixOf({ prefix }: ImportOptions): string {
  if (prefix === undefined) return "";
  if (/^[\w-]{1,32}$/.test(prefix)) return `${prefix}.`;
  throw badOption("The prefix must be up to 32 letters, digits, hyphens and underscores.");
}

export function badOption(message: string): RumoError {
  return new RumoError("invalid", "USAGE", message);
}

export function suffixOf(key: string): string {
  return sha256(key).slice(0, SUFFIX_LENGTH);
}

/**
 * Gives each key a name of its own, whatever their order. Where several want one name none gets it,
 * so a patch or a policy written for the old holder fails loudly and never passes to a newcomer.
 */
export function uniqueNames(wanted: ReadonlyMap<string, string>, maxLength = Infinity): (key: string) => string {
  const suffixed = (key: string, name: string): string =>
    `${name.slice(0, maxLength - SUFFIX_LENGTH - 1)}_${suffixOf(key)}`;
  const claims = new Map<string, number>();
  for (const [key, name] of wanted) {
    for (const form of [name, suffixed(key, name)]) claims.set(form, (claims.get(form) ?? 0) + 1);
  }
  return (key) => {
    const name = wanted.get(key) ?? key;
    return claims.get(name) === 1 && name.length <= maxLength ? name : suffixed(key, name);
  };
}
