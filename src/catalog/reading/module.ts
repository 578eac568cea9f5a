import { pathToFileURL } from "node:url";
import { messageOf } from "../../model/diagnostic.js";
import { sha256 } from "../../model/digest.js";
import { isRecord } from "../../model/facts.js";
import type { Key, Position } from "../place.js";
import { positionAt } from "./text.js";
import { Unreadable } from "./unreadable.js";

/** Runs a JavaScript or TypeScript catalog and returns its default export. */
export async function importCatalog(file: string, text: string): Promise<unknown> {
  let exports: unknown;
  try {
    exports = await importModule(file, text);
  } catch (error) {
    const message = `It could not be imported: ${messageOf(error).trim()}`;
    throw new Unreadable("MODULE_FAILED", message, "Mend the module, or what it imports.", lineOfError(error, file));
  }
  if (isRecord(exports) && exports.default !== undefined) return exports.default;
  throw new Unreadable(
    "MODULE_FAILED",
    "It has no default export.",
    "End it with `export default { capabilities, goals }`.",
  );
}

async function importModule(file: string, text: string): Promise<unknown> {
  if (/\.[cm]?ts$/i.test(file)) {
    const { createJiti } = await import("jiti");
    return createJiti(file, { fsCache: false, moduleCache: false, interopDefault: false }).import(file);
  }
  // The query makes a long-lived process see a file that has changed.
  return import(`${pathToFileURL(file).href}?${sha256(text).slice(0, 16)}`);
}

function lineOfError(error: unknown, file: string): Position | undefined {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  const line = /^(?:\?\w+)?:(\d+)/.exec(stack.split(file)[1] ?? "")?.[1];
  return line === undefined ? undefined : { line: Number(line) };
}

/** Code has no positions for its data, so this finds where the entry's id is written, if it is. */
export function locateInModule(text: string, data: unknown, [section, index]: readonly Key[]): Position | undefined {
  const entries = isRecord(data) && section !== undefined ? data[section] : undefined;
  const entry: unknown = Array.isArray(entries) && typeof index === "number" ? entries[index] : undefined;
  if (!isRecord(entry)) return undefined;
  for (const match of text.matchAll(/\bid["']?\s*:\s*(["'`])(.*?)\1/g)) {
    if (match[2] === entry.id) return positionAt(text, match.index);
  }
  return undefined;
}
