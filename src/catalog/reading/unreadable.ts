import type { Position } from "../place.js";

export const MAX_FILE_BYTES = 64 * 1024 * 1024;
export const MAX_DEPTH = 64;
/** Values in one file, counting what its YAML aliases expand to. */
export const MAX_VALUES = 10_000_000;

/** A file that cannot be read any further. */
export class Unreadable extends Error {
  readonly code: string;
  readonly hint: string;
  readonly position: Position | undefined;

  constructor(code: string, message: string, hint: string, position?: Position) {
    super(message);
    this.code = code;
    this.hint = hint;
    this.position = position;
  }
}

export function tooDeep(position?: Position): Unreadable {
  const hint = "Flatten it. A YAML alias inside its own anchor nests without end.";
  return new Unreadable("TOO_DEEP", `It is nested more than ${MAX_DEPTH} levels deep.`, hint, position);
}

export function tooManyValues(): Unreadable {
  const message = `It holds more than ${MAX_VALUES} values, counting what its aliases expand to.`;
  return new Unreadable("TOO_MANY_VALUES", message, "Use fewer aliases, or split it with `include`.");
}
