import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";

/**
 * The one way from bytes to text. A byte-order mark decides, then the stated encoding, as on the web; nothing is guessed.
 * `head` is the first bytes. It throws a `RangeError` for an unknown encoding, and its `decode` throws a `TypeError` at
 * bytes that are not valid. Node's own decoder would not do: Node.js 20 reads Windows-1252 as Latin-1.
 */
export function decoderFor(head: Uint8Array, encoding = "utf-8"): InstanceType<typeof TextDecoder> {
  return new TextDecoder(getBOMEncoding(head) ?? encoding, { fatal: true });
}

/** The text of `bytes`, or undefined if they are not text in that encoding, or there is no such encoding. */
export function decodeText(bytes: Uint8Array, encoding?: string): string | undefined {
  try {
    return decoderFor(bytes, encoding).decode(bytes);
  } catch {
    return undefined;
  }
}

export function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}
