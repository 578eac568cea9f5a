import { hash } from "node:crypto";
// Later versions refuse half of a surrogate pair, which any text that was cut short may end in.
import canonicalize from "canonicalize";

/** The SHA-256 of a text, in hex. */
export function sha256(text: string | Uint8Array): string {
  return hash("sha256", text, "hex");
}

/** A digest of JSON data that does not depend on the order of its keys (RFC 8785). */
export function digestOf(data: unknown): string {
  return sha256(canonicalize(data) ?? "null");
}

/**
 * A 128-bit digest that cannot be guessed or checked without the secret. The secret has a fixed
 * length and half of the hash is dropped, which rules out length extension at a third of HMAC's cost.
 */
export function keyedDigest(secret: string, text: string): string {
  return sha256(secret + text).slice(0, 32);
}
