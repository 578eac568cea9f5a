import { createRequire } from "node:module";

type Encodings = typeof import("@exodus/bytes/encoding.js");

const require = createRequire(import.meta.url);
const UTF_8 = new TextDecoder("utf-8", { fatal: true });
let loaded: Encodings | undefined;

/** Loaded on first use: it is slow to load, and nearly all text is UTF-8. */
export function encodings(): Encodings {
  loaded ??= require("@exodus/bytes/encoding.js") as Encodings;
  return loaded;
}

/**
 * The one way from bytes to text. A byte-order mark decides, then the stated encoding, as on the web; nothing is guessed.
 * `head` is the first bytes. It throws a `RangeError` for an unknown encoding, and its `decode` throws a `TypeError` at
 * bytes that are not valid. Node's own decoder does only for UTF-8: Node.js 20 reads Windows-1252 as Latin-1.
 */
export function decoderFor(head: Uint8Array, encoding = "utf-8"): InstanceType<Encodings["TextDecoder"]> {
  const { getBOMEncoding, TextDecoder: AnyDecoder } = encodings();
  return new AnyDecoder(getBOMEncoding(head) ?? encoding, { fatal: true });
}

/** The text of `bytes`, or undefined if they are not text in that encoding, or there is no such encoding. */
export function decodeText(bytes: Uint8Array, encoding = "utf-8"): string | undefined {
  // Both marks of UTF-16 begin with a byte that UTF-8 never holds.
  const isUtf8 = /^utf-?8$/i.test(encoding) && (bytes[0] ?? 0) < 0xfe;
  try {
    return (isUtf8 ? UTF_8 : decoderFor(bytes, encoding)).decode(bytes);
  } catch {
    return undefined;
  }
}

export function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}
