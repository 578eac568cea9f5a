import { RumoError } from "../model/diagnostic.js";
import { nearest } from "../model/nearest.js";
import { invalidOption } from "./checks.js";

/** Where a method takes its options, and their names. */
export interface Signature<Position extends number = number, Name extends string = string> {
  position: Position;
  names: readonly Name[];
  /** It returns no promise, so it refuses by throwing. */
  isSynchronous?: boolean;
}

export function at<const Position extends number, const Name extends string>(
  position: Position,
  ...names: Name[]
): Signature<Position, Name> {
  return { position, names };
}

/** What other tools call these options. */
const SYNONYMS = new Map([
  ["idempotencyKey", "key"],
  ["file", "catalog"],
  ["database", "db"],
]);
const LISTS = new Set(["roles", "down", "facts", "revoke"]);
const SWITCHES = new Set(["yes", "all", "agent", "untrusted", "apply", "ab"]);

/** A misspelt option would otherwise drop a bound, a role or a key without a word. */
export function checkOptions(method: string, options: unknown, names: readonly string[]): void {
  if (options === undefined) return;
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new RumoError("invalid", "INVALID_OPTION", `The options of ${method} must be an object.`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!names.includes(name)) throw unknownOption(method, name, names);
    if (SWITCHES.has(name) && typeof value !== "boolean") throw invalidOption(name, "must be true or false");
    if (LISTS.has(name) && !isListOfTexts(value)) throw invalidOption(name, "must be a list of texts");
  }
}

function isListOfTexts(value: unknown): boolean {
  return Array.isArray(value) && value.every((entry) => typeof entry === "string");
}

function unknownOption(method: string, name: string, names: readonly string[]): RumoError {
  const meant = names.find((known) => known === SYNONYMS.get(name)) ?? nearest(name, names);
  const hint = meant === undefined ? `It has ${[...new Set(names)].join(", ")}.` : `Did you mean "${meant}"?`;
  return new RumoError("invalid", "INVALID_OPTION", `${method} has no option "${name}". ${hint}`);
}

type OptionsOf<Method, Position extends number> = Method extends (...args: infer Args) => unknown
  ? NonNullable<Args[Position]>
  : never;

/** The options that a table's methods declare and the table leaves out. */
type Unlisted<Methods, Table extends Record<string, Signature>> = {
  [Name in keyof Table & keyof Methods]: Exclude<
    keyof OptionsOf<Methods[Name], Table[Name]["position"]>,
    Table[Name]["names"][number]
  >;
}[keyof Table & keyof Methods];

/** Has each method in the table check its options first. A table that lacks a declared option does not compile. */
export function checkOptionsOf<Methods extends object, Table extends Record<string, Signature>>(
  methods: Methods,
  table: Table & Record<Exclude<keyof Table, keyof Methods> | Unlisted<Methods, Table>, never>,
): void {
  const byName = methods as Record<string, (...args: unknown[]) => unknown>;
  for (const [name, { position, names, isSynchronous }] of Object.entries<Signature>(table)) {
    const method = byName[name];
    byName[name] = (...args) => {
      try {
        checkOptions(name, args[position], names);
      } catch (error) {
        if (isSynchronous) throw error;
        return Promise.reject(error);
      }
      return method?.(...args);
    };
  }
}
