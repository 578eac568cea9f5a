import { RumoError } from "../model/diagnostic.js";

/**
 * A framework reads a call's arguments with `JSON.parse` before Rumo sees them, so an integer past 2^53 may no longer be
 * the one that the model wrote. This error's message is for the model.
 */
export function requireUnrounded(input: unknown): void {
  const seen = new Set<object>();
  const open: [path: string, value: unknown][] = [["input", input]];
  for (const [path, value] of open) {
    if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      const message =
        `Nothing was done: ${path} is a number past ${Number.MAX_SAFE_INTEGER}, so its last digits may have been lost. ` +
        "Call again with all its digits in a string. If the tool takes no string there, tell the user that it cannot take this number.";
      throw new RumoError("invalid", "INVALID_INPUT", message);
    }
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || seen.has(value)) continue;
    seen.add(value);
    for (const [key, part] of Object.entries(value)) open.push([`${path}.${key}`, part]);
  }
}
