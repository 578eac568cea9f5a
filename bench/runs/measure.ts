import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { Round } from "./entrant.js";

const WARM_UP_ROUNDS = 3;
const ROUNDS = 5;

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

function play(child: ChildProcess, round: Round): Promise<number> {
  return new Promise((resolve, reject) => {
    const died = (): void => reject(new Error(`${round.engine} stopped in the middle of a round.`));
    child.once("exit", died).once("message", (rate: number) => {
      child.off("exit", died);
      resolve(rate);
    });
    child.send(round);
  });
}

/** The median rate of each contender. They take turns, so that a change in the machine's load falls on all alike. */
export async function runsPerSecond(rounds: readonly Round[]): Promise<number[]> {
  const entrants = rounds.map((round) => ({
    round,
    child: fork(new URL("./entrant.ts", import.meta.url)),
    rates: [] as number[],
  }));
  for (let turn = 0; turn < WARM_UP_ROUNDS + ROUNDS; turn++) {
    for (const { round, child, rates } of entrants) rates.push(await play(child, round));
  }
  for (const { child } of entrants) {
    child.disconnect();
    await once(child, "exit");
  }
  return entrants.map(({ rates }) => median(rates.slice(WARM_UP_ROUNDS)));
}
