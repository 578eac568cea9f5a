import { createHmac } from "node:crypto";

/** The headers of the Standard Webhooks convention. A `whsec_` secret is base64; any other is used as it is. */
export function signedHeaders(secret: string, id: string, body: string, now: number): Record<string, string> {
  const key = secret.startsWith("whsec_") ? Buffer.from(secret.slice("whsec_".length), "base64") : secret;
  const timestamp = String(Math.floor(now / 1000));
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}
