// What a governed call costs as tools, conversations and finished calls pile up. Tools do nothing, and the store is in memory.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createRumo, type Rumo, type ToolNotice } from "../../dist/index.js";

const POLICIES = [{ text: "permit (principal, action, resource);" }];
const ROUNDS = 5;

type Execute = (input: object, options: object) => Promise<ToolNotice>;

function governOne(rumo: Rumo, name: string): Execute {
  const tools = { [name]: { execute: async () => ({ ok: true }) } };
  return (rumo.govern(tools as never, { scope: "bench" }) as Record<string, { execute: Execute }>)[name].execute;
}

/** The median of several rounds, each on a new Rumo, in µs for each of `count` turns. */
async function microsecondsEach(count: number, turn: (rumo: Rumo, index: number) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const rumo = await createRumo({ db: ":memory:", catalog: { policies: POLICIES } });
    await governOne(rumo, "warm")({}, {});
    const start = performance.now();
    for (let index = 0; index < count; index++) await turn(rumo, index);
    if (round > 0) times.push(((performance.now() - start) * 1000) / count);
    await rumo.close();
  }
  return times.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)];
}

async function keptShare(calls: number, bytes: number): Promise<number> {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc") as () => void;
  const heap = (): number => {
    collect();
    return process.memoryUsage().heapUsed;
  };
  const rumo = await createRumo({ db: ":memory:" });
  const pay = governOne(rumo, "pay");
  await pay({}, {});
  const before = heap();
  for (let index = 0; index < calls; index++) {
    const messages = [{ role: "user", content: Buffer.alloc(bytes, String(index)).toString() }];
    const { runId = "", fingerprint = "" } = await pay({ index }, { messages });
    await rumo.approve(runId, { fingerprint });
  }
  const kept = heap() - before;
  await rumo.close();
  return kept / (calls * bytes);
}

const newTool = (rumo: Rumo, index: number): Promise<unknown> => governOne(rumo, `tool${index}`)({ index }, {});
const known = await microsecondsEach(300, (rumo, index) => governOne(rumo, "warm")({ index }, {}));
const [ofFew, ofMany] = [await microsecondsEach(30, newTool), await microsecondsEach(300, newTool)];

console.table({
  "a tool that is governed already": { µs: Math.round(known), ratio: "1.0" },
  "a new tool, of 30": { µs: Math.round(ofFew), ratio: (ofFew / known).toFixed(1) },
  "a new tool, of 300": { µs: Math.round(ofMany), ratio: (ofMany / known).toFixed(1) },
});
console.log(`Ended calls keep ${(100 * (await keptShare(500, 200_000))).toFixed(1)}% of their conversations' size.`);
