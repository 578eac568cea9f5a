import { createHmac } from "node:crypto";

const BASE64_PREFIX = "whsec_";

/** A `whsec_` secret is base64, and has no key if it is not. Any other is used as it is. */
export function signingKeyOf(secret: string): Buffer | undefined {
  if (!secret.startsWith(BASE64_PREFIX)) return Buffer.from(secret);
  const encoded = secret.slice(BASE64_PREFIX.length);
  // Node skips what it cannot decode, which would leave a short or empty key.
  return /^[\w+/-]+={0,2}$/.test(encoded) ? Buffer.from(encoded, "base64") : undefined;
}

/** The headers of the Standard Webhooks convention. */
export function signedHeaders(key: Buffer, id: string, body: string, now: number): Record<string, string> {
  const timestamp = String(Math.floor(now / 1000));
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}
