import type { Clock } from "./clock.js";
import type { Faults } from "./faults.js";
import type { Random } from "./random.js";
import type { Blueprint } from "./world/blueprint.js";

/** What every part of one simulation shares. */
export interface Stage {
  readonly blueprint: Blueprint;
  readonly random: Random;
  readonly clock: Clock;
  readonly faults: Faults;
  /** Counts something as reached, and puts it in the trace. */
  note(what: string, detail?: unknown): void;
}
