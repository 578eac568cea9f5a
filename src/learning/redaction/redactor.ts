import { Decimal } from "../../model/decimal.js";
import { keyedDigest } from "../../model/digest.js";
import { isRecord, setOwn } from "../../model/facts.js";
import { BadEvent } from "../events/bad-event.js";
import { plainWords } from "../events/words.js";
import { redactText } from "./text.js";

const SENSITIVE = "[sensitive]";
const DEEPEST = 64;
/** Telemetry has no need of whole documents. */
const LONGEST_TEXT = 2000;
const REMEMBERED_KEYS = 10_000;
/** Below this a number is too short for a CPF or a mobile number, and may be a time in seconds. */
const LEAST_PERSONAL_NUMBER = 1e10;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Matched against a key's words, so `accessToken` is sensitive and `inputTokens` is not. */
const SENSITIVE_NAME =
  /\b(passwords?|passwd|passphrase|pwd|senhas?|secrets?|segredo|token|api ?key|(access|private) key|authorization|cookies?|credentials?|credencia(l|is)|cpfs?|cnpjs?|e ?mails?|(tele)?phones?|telefones?|celular|whatsapp)\b/;

/** What may stay of a field that is marked `sensitive: true`. */
const LABELS = new Set(["field", "name", "semanticId"]);

/** Takes personal data out of one tenant's events before they are stored. */
export class Redactor {
  private readonly keys = new Map<string, { key: string; isSensitive: boolean }>();

  constructor(
    private readonly secret: string,
    private readonly sensitiveNames: ReadonlySet<string> = new Set(),
  ) {}

  /** An id that is a phone number or an address must stay distinct from the others, so it gets a pseudonym. */
  identifier(id: string): string {
    if (UUID.test(id) || redactText(id) === id) return id;
    // In letters alone, so that a pseudonym is never taken for a number and replaced again.
    const digest = keyedDigest(this.secret, `task-memory:${id}`).slice(0, 24);
    return `anon-${digest.replace(/\d/g, (digit) => String.fromCharCode(103 + Number(digit)))}`;
  }

  /** A copy that is plain JSON. */
  record(record: Readonly<Record<string, unknown>>, depth = 0): Record<string, unknown> {
    const copy: Record<string, unknown> = {};
    const isMarked = record.sensitive === true || record.sensitive === "true";
    const listed = Array.isArray(record.sensitive) ? record.sensitive : undefined;
    // `{ field: "cpf", value: … }` names its value as a key would.
    const label = record.field ?? record.name;
    const isLabelled = typeof label === "string" && this.judge(label).isSensitive;
    for (const name of Object.keys(record)) {
      const value = record[name];
      if (value === undefined) continue;
      const { key, isSensitive } = this.judge(name);
      const isLabel = name === "sensitive" || (LABELS.has(name) && typeof value === "string");
      if (isMarked && !isLabel) continue;
      const hidden = isSensitive || listed?.includes(name) || (isLabelled && /value$|^(from|to)$/i.test(name));
      const free = key === name ? key : freeKey(copy, key);
      setOwn(copy, free, hidden ? SENSITIVE : this.value(value, depth + 1));
    }
    // A person's name is no label of a field.
    if (isMarked && copy.name !== undefined && !("value" in record)) delete copy.name;
    return copy;
  }

  private value(value: unknown, depth: number): unknown {
    if (typeof value === "string") return shortened(redactText(value));
    if (typeof value === "bigint") return redactText(String(value));
    if (value instanceof Decimal) return String(value);
    if (typeof value === "number") return redactNumber(value);
    if (typeof value === "boolean") return value;
    if (depth > DEEPEST) throw new BadEvent(`its payload is nested deeper than ${DEEPEST} levels`);
    if (Array.isArray(value)) return value.map((item) => this.value(item, depth + 1));
    if (value instanceof Date) return value.toJSON();
    return isRecord(value) ? this.record(value, depth) : null;
  }

  private judge(name: string): { key: string; isSensitive: boolean } {
    let verdict = this.keys.get(name);
    if (verdict === undefined) {
      const key = shortened(redactText(name));
      const words = plainWords(name.replace(/([a-z])([A-Z\d])/g, "$1 $2"));
      verdict = { key, isSensitive: this.sensitiveNames.has(name) || SENSITIVE_NAME.test(words) };
      if (this.keys.size >= REMEMBERED_KEYS) this.keys.clear();
      this.keys.set(name, verdict);
    }
    return verdict;
  }
}

function redactNumber(value: number): number | string {
  if (value < LEAST_PERSONAL_NUMBER || !Number.isInteger(value)) return value;
  const redacted = redactText(String(value));
  return redacted === String(value) ? value : redacted;
}

function shortened(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
}

/** Two keys may be redacted to the same mark. */
function freeKey(record: object, key: string): string {
  return Object.hasOwn(record, key) ? `${key} ${Object.keys(record).length}` : key;
}
