import { decodeValue, encodeValue } from "../model/codec.js";
import { RumoError } from "../model/diagnostic.js";
import { keyedDigest } from "../model/digest.js";
import type { ValueRef } from "../model/events.js";
import { KEPT_AT_HAND } from "./items/sizes.js";
import { Shelf, type Slot } from "./shelf.js";

/**
 * A run's values, by digest. Every value is read back through the codec, also the first time,
 * so that it reads the same fresh and after recovery.
 */
export class Vault {
  private readonly secret: string;
  /** Those past the first few thousand are on the shelf. */
  private readonly texts = new Map<ValueRef, string | Slot>();
  private shelf: Shelf | undefined;
  private decoded = new Map<ValueRef, unknown>();
  /** What was decoded before `decoded` last filled up. A value that is in steady use is thus never decoded twice. */
  private decodedEarlier: Map<ValueRef, unknown> | undefined;
  private unsaved: [ValueRef, string][] = [];

  constructor(secret: string, stored: Iterable<readonly [ValueRef, string]> = []) {
    this.secret = secret;
    this.load(stored);
  }

  /** Checks every stored value, so that a corrupt one stops the run before anything is done. */
  load(stored: Iterable<readonly [ValueRef, string]>): void {
    for (const [ref, text] of stored) {
      if (this.digest(text) !== ref) throw corrupt(ref, "does not match its digest");
      if (!this.texts.has(ref)) this.keep(ref, text);
    }
  }

  digest(text: string): string {
    return keyedDigest(this.secret, text);
  }

  put(value: unknown): ValueRef {
    const text = encodeValue(value);
    const ref = this.digest(text);
    if (!this.texts.has(ref)) {
      this.keep(ref, text);
      this.unsaved.push([ref, text]);
    }
    return ref;
  }

  text(ref: ValueRef): string {
    const text = this.texts.get(ref);
    if (text === undefined) throw corrupt(ref, "is missing");
    return typeof text === "string" ? text : (this.shelf as Shelf).get(text);
  }

  /** Shared between callers: for expressions, which change nothing. */
  get(ref: ValueRef): unknown {
    let value = this.decoded.get(ref);
    if (value === undefined) {
      value = this.decodedEarlier?.get(ref) ?? decodeValue(this.text(ref));
      if (this.decoded.size >= KEPT_AT_HAND) [this.decodedEarlier, this.decoded] = [this.decoded, new Map()];
      this.decoded.set(ref, value);
    }
    return value;
  }

  get hasUnsaved(): boolean {
    return this.unsaved.length > 0;
  }

  takeUnsaved(): [ValueRef, string][] {
    const values = this.unsaved;
    this.unsaved = [];
    return values;
  }

  private keep(ref: ValueRef, text: string): void {
    if (this.texts.size >= KEPT_AT_HAND) this.shelf ??= new Shelf();
    this.texts.set(ref, this.shelf === undefined ? text : this.shelf.put(text));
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
