import type { FaultBudget } from "../faults.js";
import type { Random } from "../random.js";
import type { VirtualTime } from "./machine/virtual-time.js";
import type { Blueprint } from "./world/blueprint.js";

/** The chance of each kind of fault, at each moment when it can strike. */
export const RATES = {
  record: 0.08,
  clock: 0.04,
  catalog: 0.02,
  crash: 0.02,
  outage: 0.08,
  cancel: 0.008,
  read: 0.04,
  proxy: 0.4,
  person: 0.3,
  pause: 0.04,
};

/** What every part of one simulation shares. */
export interface Stage {
  blueprint: Blueprint;
  random: Random;
  time: VirtualTime;
  faults: FaultBudget<keyof typeof RATES>;
  note(what: string, detail?: unknown): void;
}
