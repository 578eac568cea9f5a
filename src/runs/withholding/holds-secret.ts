import { percentDecoded } from "../../handlers/scrub.js";
import { isExactNumber } from "../../model/decimal.js";

/** A shorter text turns up in others by chance. */
export const SHORTEST_PART = 4;
/** In characters compared. Past it the answer is yes, unchecked. */
const MOST_WORK = 1e8;

/** Whether `value` holds one of the secrets, or one of their texts and numbers, at any depth. */
export function repeatsAny(value: unknown, secrets: readonly unknown[]): boolean {
  const held = leavesOf(value, true);
  if (secrets.some((secret) => isLeaf(secret) && held.includes(String(secret)))) return true;
  const all = new Set(leavesOf(secrets, false));
  // A field that is picked out of a secret is the whole value. A small count matches by chance, but a card's code does not.
  const couldBePicked = typeof value === "string" || (typeof value === "number" && Math.abs(value) >= 100);
  if (couldBePicked && all.has(String(value))) return true;
  const parts = [...all].filter((part) => part.length >= SHORTEST_PART);
  const text = held.flatMap((leaf) => (leaf.includes("%") ? [leaf, percentDecoded(leaf)] : leaf)).join("\0");
  return parts.length * text.length > MOST_WORK || parts.some((part) => text.includes(part));
}

/** Whether all of a secret stands in `value`, as when it was picked out of that. */
export function holdsWhole(value: unknown, secret: unknown): boolean {
  const held = new Set(leavesOf(value, false));
  const leaves = leavesOf(secret, false);
  return leaves.length > 0 && leaves.every((leaf) => held.has(leaf));
}

function isLeaf(value: unknown): boolean {
  return (typeof value === "string" && value !== "") || isExactNumber(value);
}

export function leavesOf(value: unknown, withKeys: boolean): string[] {
  if (isLeaf(value)) return [String(value)];
  if (typeof value !== "object" || value === null) return [];
  if (value instanceof Date) return [value.toJSON() ?? ""];
  if (value instanceof Uint8Array) return [Buffer.from(value).toString()];
  const isList = Array.isArray(value) || value instanceof Set || value instanceof Map;
  const members = isList ? [...value] : withKeys ? Object.entries(value) : Object.values(value);
  return members.flatMap((member) => leavesOf(member, withKeys));
}
