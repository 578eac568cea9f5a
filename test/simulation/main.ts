import { Command, InvalidArgumentError } from "commander";
import { replayCommand, simulate } from "./simulate.js";
import { Rulebook } from "./world/rulebook.js";

const MOST_FAILURES_SHOWN = 20;

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

async function replayOne(seed: number, crashAt: number | undefined): Promise<boolean> {
  console.log(JSON.stringify(Rulebook.forSeed(seed).blueprint, (key, value) => (key === "cedar" ? undefined : value)));
  const observe = (what: string, detail: unknown, atMs: number): void =>
    console.log(`${String(atMs).padStart(8)} ${what} ${JSON.stringify(detail) ?? ""}`);
  const { violation } = await simulate(seed, { crashAt, observe });
  console.log(violation?.message ?? "Every invariant held.");
  return violation === undefined;
}

async function runMany(from: number, count: number): Promise<boolean> {
  let failures = 0;
  for (let seed = from; seed < from + count; seed++) {
    const { violation } = await simulate(seed);
    if (violation === undefined || ++failures > MOST_FAILURES_SHOWN) continue;
    console.log(`${violation.message}\n  ${replayCommand(seed)}`);
  }
  console.log(`${count} seeds from ${from}: ${failures} failed.`);
  return failures === 0;
}

const options = new Command("npm run simulate --")
  .description("Drives the run state machine through random catalogs and faults.")
  .option("--seeds <count>", "how many seeds to run", wholeNumber, 20_000)
  .option("--from <seed>", "the first seed", wholeNumber, 0)
  .option("--seed <seed>", "replay one seed, and print all that happens", wholeNumber)
  .option("--crash-at <boundary>", "with --seed: also crash at this boundary", wholeNumber)
  .parse()
  .opts<{ seeds: number; from: number; seed?: number; crashAt?: number }>();

const { seed, crashAt, from, seeds } = options;
const passed = seed === undefined ? await runMany(from, seeds) : await replayOne(seed, crashAt);
process.exitCode = passed ? 0 : 1;
