import { decodeValue, encodeValue } from "../model/codec.js";
import { RumoError } from "../model/diagnostic.js";
import { keyedDigest } from "../model/digest.js";
import type { ValueRef } from "../model/events.js";

/**
 * A run's values, by digest. Every value is read back through the codec, also the first time,
 * so that it reads the same fresh and after recovery.
 */
export class Vault {
  private readonly secret: string;
  private readonly texts: Map<ValueRef, string>;
  private readonly decoded = new Map<ValueRef, unknown>();
  private unsaved: [ValueRef, string][] = [];

  /** Checks every stored value, so that a corrupt one stops the run before anything is done. */
  constructor(secret: string, stored: ReadonlyMap<ValueRef, string> = new Map()) {
    this.secret = secret;
    this.texts = new Map(stored);
    for (const [ref, text] of stored) {
      if (this.digest(text) !== ref) throw corrupt(ref, "does not match its digest");
    }
  }

  digest(text: string): string {
    return keyedDigest(this.secret, text);
  }

  put(value: unknown): ValueRef {
    const text = encodeValue(value);
    const ref = this.digest(text);
    if (!this.texts.has(ref)) {
      this.texts.set(ref, text);
      this.unsaved.push([ref, text]);
    }
    return ref;
  }

  text(ref: ValueRef): string {
    const text = this.texts.get(ref);
    if (text === undefined) throw corrupt(ref, "is missing");
    return text;
  }

  /** Shared between callers: for expressions, which change nothing. */
  get(ref: ValueRef): unknown {
    let value = this.decoded.get(ref);
    if (value === undefined) {
      value = decodeValue(this.text(ref));
      this.decoded.set(ref, value);
    }
    return value;
  }

  takeUnsaved(): [ValueRef, string][] {
    const values = this.unsaved;
    this.unsaved = [];
    return values;
  }
}

/** A copy that a handler or a caller may change without touching the run's own value. */
export function copyOf(value: unknown): unknown {
  return typeof value === "object" && value !== null ? decodeValue(encodeValue(value)) : value;
}

function corrupt(ref: ValueRef, problem: string): RumoError {
  const message = `The stored value ${ref} ${problem}, so the run cannot go on. Restore the database from a backup.`;
  return new RumoError("conflict", "VALUE_CORRUPT", message);
}
