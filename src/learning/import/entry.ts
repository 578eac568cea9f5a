import { hash } from "node:crypto";

/** What a format's reader finds at a line: an event still to be checked, or why there is none. */
export type Entry = ({ event: unknown } | { problem: string }) & {
  line: number;
  /** All of a CSV row. */
  cells?: readonly string[];
  /** The id that 0.1.0 gave the event, if it was another. */
  formerId?: string;
};

const SHARDS = 16;

/**
 * Ids for rows that have none. They follow from the content, so a file, a longer export of the same
 * log and the same log in another format all agree. Equal rows are told apart by their turn.
 */
export class ContentIds {
  /** One map takes no more than sixteen million keys. */
  private readonly turns = Array.from({ length: SHARDS }, () => new Map<number, number>());

  next(content: string): string {
    const digest = hash("sha256", content, "hex");
    const key = Number.parseInt(digest.slice(0, 12), 16);
    const turns = this.turns[key % SHARDS];
    const turn = turns?.get(key) ?? 0;
    turns?.set(key, turn + 1);
    return uuidOf(turn === 0 ? digest : hash("sha256", `${digest}${turn}`, "hex"));
  }
}

export function contentId(content: string): string {
  return uuidOf(hash("sha256", content, "hex"));
}

/** In this shape, redaction never takes its digits for a phone number. */
function uuidOf(hex: string): string {
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20, 32)}`;
}
