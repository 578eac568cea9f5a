import { dirname } from "node:path";
import { z } from "zod";
import { at, type Document, type Key, type Place } from "../../catalog/place.js";
import type { Problems } from "../../catalog/problems.js";
import { locatorOf } from "../../catalog/reading/outline.js";
import { readText } from "../../catalog/reading/text.js";
import { Unreadable } from "../../catalog/reading/unreadable.js";
import { parseYaml } from "../../catalog/reading/yaml.js";
import { parseShape } from "../../catalog/schema/issues.js";
import { object } from "../../catalog/schema/primitives.js";
import { isJsonNumber } from "../../model/decimal.js";
import { isRecord } from "../../model/facts.js";
import { caseSchema, type Setting, testFileSchema, type WrittenCase } from "./schema.js";

/** A case or a file's `defaults`, as written. */
export interface Layer<Value = Setting> {
  value: Value;
  place: Place;
}

/** A case, with its file's `defaults` laid under it. */
export interface Case extends Omit<WrittenCase, "results" | "failures" | "replies"> {
  place: Place;
  /** Its own keys, then the defaults. */
  layers: readonly Layer[];
}

/** Each case is parsed by itself, so that a mistake in one hides none in another. */
const outlineSchema = object({ ...testFileSchema.shape, cases: z.array(z.unknown()).min(1) });

/** The cases whose shape is right. All else goes to `problems`. */
export function readCases(file: string, problems: Problems): Case[] {
  const document = readDocument(file, problems);
  if (document === undefined) return [];
  const place: Place = { document, path: [], subject: "Test file" };
  const outline = parseShape(outlineSchema, document.data ?? {}, place, problems);
  if (outline === undefined) return [];
  const defaults = { value: outline.value.defaults ?? {}, place: { ...at(place, "defaults"), subject: "Defaults" } };
  return outline.value.cases.flatMap((written, index) => {
    const name = isRecord(written) && typeof written.name === "string" ? JSON.stringify(written.name) : index + 1;
    const own = { ...at(place, "cases", index), subject: `Case ${name}` };
    const parsed = parseShape(caseSchema, written, own, problems);
    const isWhole = parsed?.broken === false && !outline.broken;
    return isWhole ? [withDefaults({ value: parsed.value, place: own }, defaults)] : [];
  });
}

/** Where a case got a key: from itself, or from the defaults. */
export function placeOf({ layers, place }: Case, ...path: readonly Key[]): Place {
  const has = ({ value }: Layer): boolean =>
    path.reduce<unknown>((holder, key) => (isRecord(holder) ? holder[key] : undefined), value) !== undefined;
  return at({ ...(layers.find(has)?.place ?? place), subject: place.subject }, ...path);
}

function withDefaults(own: Layer<WrittenCase>, defaults: Layer): Case {
  const { goal, tool } = own.value.goal === undefined && own.value.tool === undefined ? defaults.value : own.value;
  return {
    ...defaults.value,
    ...own.value,
    goal,
    tool,
    input: { ...defaults.value.input, ...own.value.input },
    totals: { ...defaults.value.totals, ...own.value.totals },
    place: own.place,
    layers: [own, defaults],
  };
}

function readDocument(file: string, problems: Problems): Document | undefined {
  const report = ({ code, message, hint, position }: Unreadable): void =>
    problems.add({ code, message, file, ...position, hint });
  try {
    const text = readText(file);
    const document: Document = { file, folder: dirname(file), data: undefined, ...locatorOf(text) };
    const { data, repeats } = parseYaml(text, ({ text: digits, exact }, path) => {
      // An id such as 007 would reach a guard as 7.
      if (isJsonNumber(digits)) return exact;
      const hint = `Write "${digits}" in quotes if it is text, or ${exact} if it is a number.`;
      const place = { document, path: [...path], subject: "Test file" };
      problems.error("NUMBER_REWRITTEN", place, `${digits} would be read as ${exact}.`, hint);
      return exact;
    });
    repeats.forEach(report);
    return { ...document, data };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    report(error);
    return undefined;
  }
}
