import { createRequire } from "node:module";
import { encodings } from "../../model/text.js";
import { unsent } from "../call-error.js";
import { charsetOf } from "./media-type.js";
import { hasFields } from "./url.js";

const require = createRequire(import.meta.url);

const FILE_FIELDS = new Set(["base64", "filename", "type"]);
const BASE64 = /^[\w+/-]*={0,2}$/;
const MULTI_BYTE = /^(big5|euc-|gb|iso-2022|shift_jis)/;
/** The web reads these as the Windows code pages that extend them. A server may not. */
const ISO_PARTS: Readonly<Record<string, string>> = {
  "windows-1252": "iso-8859-1",
  "windows-1254": "iso-8859-9",
  "windows-874": "iso-8859-11",
};

/** Whether a value is bytes, or the `{ base64 }` that stands for them in JSON, perhaps with a `filename` and a `type`. */
export function isBytes(value: unknown): boolean {
  if (!hasFields(value)) return value instanceof Uint8Array;
  return Object.hasOwn(value, "base64") && Object.keys(value).every((key) => FILE_FIELDS.has(key));
}

export function bytesOf(value: unknown, where: string): Uint8Array {
  if (value instanceof Uint8Array) return value;
  if (hasFields(value)) return bytesOf(value.base64, where);
  const digits = typeof value === "string" ? value.replace(/\s/g, "") : "?";
  // Node would skip what it cannot read, and send the rest.
  if (BASE64.test(digits) && digits.replace(/=/g, "").length % 4 !== 1) return Buffer.from(digits, "base64");
  throw unsent(`Cannot render ${where}: \`base64\` is not valid base64`);
}

/** Text in the charset that its media type states, or else UTF-8. No character is replaced. */
export function encodeText(text: string, type: string | undefined, where: string): Uint8Array {
  const charset = charsetOf(type)?.toLowerCase() ?? "utf-8";
  try {
    return encode(text, charset);
  } catch {
    throw unsent(`Cannot render ${where}: its text cannot be written in the charset ${charset}`);
  }
}

function encode(text: string, charset: string): Uint8Array {
  const name = charset === "utf-8" ? charset : (encodings().normalizeEncoding(charset) ?? charset);
  if (name !== "utf-8") return encodeOther(text, charset, name);
  if (/\p{Surrogate}/u.test(text)) throw new RangeError("half of a character");
  return Buffer.from(text);
}

function encodeOther(text: string, charset: string, name: string): Uint8Array {
  const { utf16fromString }: typeof import("@exodus/bytes/utf16.js") = require("@exodus/bytes/utf16.js");
  const multi: typeof import("@exodus/bytes/multi-byte.js") = require("@exodus/bytes/multi-byte.js");
  const single: typeof import("@exodus/bytes/single-byte.js") = require("@exodus/bytes/single-byte.js");
  // Without a byte order in its name, UTF-16 needs the mark.
  if (name === "utf-16le") return utf16fromString(charset === name ? text : `\ufeff${text}`, "uint8-le");
  if (name === "utf-16be") return utf16fromString(text, "uint8-be");
  if (MULTI_BYTE.test(name)) return multi.createMultibyteEncoder(name)(text);
  if (charset.includes("ascii") && /[^\0-\x7f]/.test(text)) throw new RangeError("not ASCII");
  return single.createSinglebyteEncoder(/125\d|874/.test(charset) ? name : (ISO_PARTS[name] ?? name))(text);
}
