// One contender, in a process of its own: a peer that turns on async hooks would slow every promise of the others.
import { type Contender, type Shape, Work } from "./contender.js";
import { build, type Engine } from "./contenders.js";

export interface Round {
  engine: Engine;
  shape: Shape;
  /** A file, or a URL of PostgreSQL. */
  db: string;
  concurrency: number;
  roundMs: number;
}

const work = new Work();
let contender: Contender | undefined;
let started = 0;

async function runsPerSecond({ engine, shape, db, concurrency, roundMs }: Round): Promise<number> {
  contender ??= await build(engine, shape, work, db);
  const before = started;
  const start = performance.now();
  const lane = async (): Promise<void> => {
    do await contender?.run(started++);
    while (performance.now() - start < roundMs);
  };
  await Promise.all(Array.from({ length: concurrency }, lane));
  if (work.calls !== started * shape.length) throw new Error(`${started} runs made ${work.calls} calls.`);
  return ((started - before) * 1000) / (performance.now() - start);
}

process.on("message", async (round: Round) => process.send?.(await runsPerSecond(round)));
process.on("disconnect", async () => {
  await contender?.close();
  process.exit(0);
});
