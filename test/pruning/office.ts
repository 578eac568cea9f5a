import type { Rumo } from "../../src/index.js";
import type { Store } from "../../src/store/store.js";
import { ALLOW_ALL, logged, open } from "../runs/harness.js";
import { contextOf } from "../support/context.js";

export const DAY_MS = 86_400_000;
export const ALL = { olderThanMs: 0 };

export async function storeOf(rumo: Rumo): Promise<Store> {
  return (await contextOf(rumo).storage.memory()).store;
}

/** `pay` ends at once, and `wire` waits for its requester. */
export async function office(db: string) {
  const { write, calls } = logged();
  const ids = ["pay", "wire"];
  const rumo = await open(
    {
      capabilities: ids.map((id) => write(id, { requires: ["to"], provides: [`${id}d`] })),
      goals: ids.map((id) => ({ id, inputs: ["to"], achieve: [`${id}d`], triggers: [`${id} {to}`] })),
      policies: [...ALLOW_ALL, { text: '@confirm permit (principal, action == Action::"wire", resource);' }],
    },
    { db },
  );
  const run = (goal: string, to = "bia", more: object = {}) => rumo.run(goal, { input: { to }, user: "ana", ...more });
  return { rumo, run, calls, store: await storeOf(rumo) };
}
