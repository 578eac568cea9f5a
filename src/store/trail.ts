import type { Link } from "./journal-reader.js";

/** For each event, the step from the last sequence and the hash: under 50 characters. */
export function encodeTrail(links: readonly Link[]): string {
  return links
    .map(({ sequence, hash }, index) => {
      const step = sequence - (links[index - 1]?.sequence ?? 0);
      return `${step}:${Buffer.from(hash, "hex").toString("base64url")}`;
    })
    .join(" ");
}

export function decodeTrail(text: string): Link[] {
  let sequence = 0;
  return (text.match(/\S+/g) ?? []).map((link, index) => {
    const [step, hash = ""] = link.split(":");
    sequence += Number(step);
    return { sequence, position: index + 1, hash: Buffer.from(hash, "base64url").toString("hex") };
  });
}
