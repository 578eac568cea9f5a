import { Option } from "commander";
import { INTERVALS } from "../../model/interval.js";
import { ageInMs, nonEmpty, oneOf } from "./values.js";

function timeOrAge(text: string): number | string {
  return /^[\d.]+(ms|s|m|h|d)$/.test(text) ? Date.now() - ageInMs(text) : nonEmpty(text);
}

export function periodOptions(things: "tasks" | "runs" | "decisions"): Option[] {
  const since = new Option("--since <time>", `${things} that began from then on: 2026-03-25, or an age such as 30d`);
  const until = new Option("--until <time>", `${things} that began before then`);
  return [since.argParser(timeOrAge), until.argParser(timeOrAge)];
}

export const EVERY_OPTION = new Option("--every <interval>", "add a series by hour, day, week or month").argParser(
  oneOf(INTERVALS),
);
