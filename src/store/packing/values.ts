import { keyedDigest } from "../../model/digest.js";
import type { ValueRef } from "../../model/events.js";

/**
 * The row of a run's secret also holds the short values of its first commit, a line for each, after one check of them
 * all. They need no digests of their own there, since the secret gives those.
 */

type Value = readonly [ref: ValueRef, text: string];

const MOST_PACKED = 1024;

/** It shows damage early. An edit that fits it still changes a digest that the run's events name. */
function checkOf(secret: string, lines: string): string {
  return keyedDigest(secret, lines).slice(0, 8);
}

/** `rest` are the values that need rows of their own. */
export function packValues(secret: string, values: readonly Value[]): { body: string; rest: Value[] } {
  const rest: Value[] = [];
  let lines = "";
  for (const value of values) {
    const [, text] = value;
    if (lines.length + text.length > MOST_PACKED || text.includes("\n")) rest.push(value);
    else lines += `\n${text}`;
  }
  return { body: lines === "" ? secret : `${secret}\n${checkOf(secret, lines)}${lines}`, rest };
}

export function secretIn(body: string): string {
  return body.split("\n", 1)[0] ?? "";
}

/** Lines that fail their check are also given as one value under it, so that whoever checks values finds that out. */
export function unpackValues(body: string): { secret: string; values: Value[] } {
  const [secret = "", check, ...texts] = body.split("\n");
  const values = texts.map((text): Value => [keyedDigest(secret, text), text]);
  const lines = ["", ...texts].join("\n");
  if (check !== undefined && checkOf(secret, lines) !== check) values.push([check, lines]);
  return { secret, values };
}
