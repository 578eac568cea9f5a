import pg from "pg";
import { exactNumber, isJsonNumber } from "../../model/decimal.js";
import { messageOf } from "../../model/diagnostic.js";
import { parseJson } from "../../model/json.js";
import { refused } from "./errors.js";
import type { Rows } from "./link.js";
import type { SqlType } from "./types.js";

type Reader = (text: string) => unknown;

const { builtins } = pg.types;
const TEXT_ARRAY = 1009 as Parameters<typeof pg.types.getTypeParser>[0];
const splitArray: (text: string) => unknown = pg.types.getTypeParser(TEXT_ARRAY);
const TIMESTAMP = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)(\.\d+)?(?:([+-])([\d:]+))?$/;

/** NaN and the infinities stay text, as in PostgreSQL's own JSON. */
const readNumber: Reader = (text) => (isJsonNumber(text) ? exactNumber(text) : text);
const readDouble: Reader = (text) => (isJsonNumber(text) ? Number(text) : text);

/** Any other type stays the text that PostgreSQL wrote. */
const READERS = new Map<number, Reader>([
  [builtins.BOOL, (text) => text === "t"],
  [builtins.INT2, Number],
  [builtins.INT4, Number],
  [builtins.OID, Number],
  [builtins.INT8, readNumber],
  [builtins.NUMERIC, readNumber],
  [builtins.FLOAT4, readDouble],
  [builtins.FLOAT8, readDouble],
  [builtins.JSON, parseJson],
  [builtins.JSONB, parseJson],
  [builtins.BYTEA, (text) => new Uint8Array(Buffer.from(text.slice("\\x".length), "hex"))],
  [builtins.TIMESTAMP, readTimestamp],
  [builtins.TIMESTAMPTZ, readTimestamp],
]);

export function requireDistinct(names: readonly string[]): void {
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated !== undefined) throw refused(`Two columns are called "${repeated}". Rename one with AS`);
}

export function readRows(rows: Rows, names: readonly string[], types: readonly SqlType[]): Record<string, unknown>[] {
  const readers = types.map(readerOf);
  const readColumn = (text: string | null, index: number): [string, unknown] => {
    const name = names[index] as string;
    try {
      return [name, text === null ? null : (readers[index] as Reader)(text)];
    } catch (error) {
      throw refused(`The column "${name}" cannot be read: ${messageOf(error)}`);
    }
  };
  return rows.map((row) => Object.fromEntries(row.map(readColumn)));
}

function readerOf(type: SqlType): Reader {
  if (typeof type === "number") return READERS.get(type) ?? String;
  const read = readerOf(type.element);
  const readAll = (part: unknown): unknown =>
    Array.isArray(part) ? part.map(readAll) : typeof part === "string" ? read(part) : null;
  return (text) => readAll(splitArray(text));
}

/** ISO 8601, in UTC if it has a zone. It is text because a `Date` would drop the microseconds. */
function readTimestamp(text: string): string {
  const [, date, time, fraction = "", sign, offset] = TIMESTAMP.exec(text) ?? [];
  if (date === undefined) return text;
  if (offset === undefined) return `${date}T${time}${fraction}`;
  const [hours = 0, minutes = 0, seconds = 0] = offset.split(":").map(Number);
  const offsetMs = (sign === "-" ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
  return new Date(Date.parse(`${date}T${time}Z`) - offsetMs).toISOString().replace(".000", fraction);
}
