import pg from "pg";
import { isExactNumber } from "../../model/decimal.js";
import { messageOf } from "../../model/diagnostic.js";
import { stringifyJson } from "../../model/json.js";
import { unsent } from "../call-error.js";
import { bytesOf, isBytes } from "../http/bytes.js";
import type { Renderer } from "../render.js";
import type { SqlType } from "./types.js";

const { BYTEA, JSON: JSON_TEXT, JSONB } = pg.types.builtins;

export function renderParameters(params: readonly unknown[], renderer: Renderer): unknown[] {
  return params.map((param, index) => {
    const value = renderer.data(param, `params[${index}]`, "none");
    if (value !== undefined) return value;
    throw unsent(`Cannot render params[${index}]: its value is absent. Give it a default, such as null`);
  });
}

/** A value as the text of the type that the statement takes. A list is an array or JSON, as that type says. */
export function encodeParameter(value: unknown, type: SqlType, position: number): string | null {
  try {
    return value === null ? null : encode(value, type);
  } catch (error) {
    throw unsent(`Cannot send $${position}: ${messageOf(error)}`);
  }
}

function encode(value: unknown, type: SqlType): string {
  if (type === JSON_TEXT || type === JSONB) return stringifyJson(value);
  if (typeof value === "string") {
    if (/[\0\p{Surrogate}]/u.test(value)) throw new Error("the database holds no NUL and no half of a surrogate pair");
    // PostgreSQL would read its backslashes as escapes.
    return type === BYTEA ? encode(Buffer.from(value), type) : value;
  }
  if (isExactNumber(value) || typeof value === "boolean") return String(value);
  if (value instanceof Date) return value.toISOString();
  if (isBytes(value)) {
    if (type !== BYTEA) throw new Error("it is bytes, and the statement does not take bytea there");
    return `\\x${Buffer.from(bytesOf(value, "it")).toString("hex")}`;
  }
  if (!Array.isArray(value)) throw new Error("it is an object, and the statement does not take json or jsonb there");
  if (typeof type === "number") throw new Error("it is a list, and the statement takes no array, json or jsonb there");
  return `{${value.map((entry) => encodeElement(entry, type)).join()}}`;
}

function encodeElement(value: unknown, array: Exclude<SqlType, number>): string {
  if (value === undefined) throw new Error("an entry of the list is absent");
  if (value === null) return "NULL";
  const { element } = array;
  const isDimension = Array.isArray(value) && typeof element === "number" && element !== JSON_TEXT && element !== JSONB;
  return isDimension ? encode(value, array) : `"${encode(value, element).replace(/["\\]/g, "\\$&")}"`;
}
