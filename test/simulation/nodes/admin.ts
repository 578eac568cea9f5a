import type { Rumo } from "../../../src/rumo.js";
import type { PauseFilter, PauseWatch } from "../oracles/pauses.js";
import type { Node } from "./machine/node.js";
import type { Stage } from "./stage.js";
import { DAY_MS } from "./world/bank.js";

const ADMIN = { user: "admin", roles: ["admin"] };
const FILTERS: PauseFilter[] = [
  { capability: "pay" },
  { capability: "pay*" },
  { capability: "*.undo" },
  { capability: "notify" },
  { requester: "clerk-1" },
  { requester: "clerk-2", capability: "pay" },
];

/** Pauses writes for a while: all of them, some, or both and then one after the other. */
export class Admin {
  isBusy = false;

  constructor(
    private readonly stage: Stage,
    private readonly nodes: readonly Node[],
    private readonly watch: PauseWatch,
    private readonly onLifted: () => void,
  ) {}

  intervene(): void {
    if (this.isBusy) return;
    this.isBusy = true;
    const { random } = this.stage;
    const some = random.pick(FILTERS);
    const end = (): void =>
      this.lift({}, () => {
        this.isBusy = false;
      });
    if (random.chance(0.7)) this.pause(random.pick([{}, some]), end);
    else this.pause(some, () => this.pause(random.pick([{}, ...FILTERS]), () => this.lift(some, end)));
  }

  private pause(filter: PauseFilter, next: () => void): void {
    const { random, time, note } = this.stage;
    const pause = async (rumo: Rumo): Promise<void> => {
      await rumo.pause({ ...ADMIN, ...filter, reason: "An incident" });
      this.watch.inForce.add(filter);
      note(FILTERS.includes(filter) ? "paused some" : "paused all", filter);
    };
    const lastsMs = random.chance(0.05) ? DAY_MS * 1.1 : random.between(1, random.pick([30, 600, 3000]));
    this.insist(pause, () => time.after(lastsMs, next));
  }

  /** With no filter, it lifts every pause. Without `resume`, the runs are left to whichever node recovers. */
  private lift(filter: PauseFilter, next: () => void): void {
    const { random, note } = this.stage;
    const { inForce } = this.watch;
    const lift = async (rumo: Rumo): Promise<void> => {
      if (FILTERS.includes(filter)) inForce.delete(filter);
      else inForce.clear();
      note("unpause", filter);
      await rumo.unpause({ ...ADMIN, ...filter, resume: random.chance(0.5) });
    };
    this.insist(lift, () => {
      next();
      this.onLifted();
    });
  }

  private insist(operation: (rumo: Rumo) => Promise<void>, done: () => void): void {
    const { random, time } = this.stage;
    random.pick(this.nodes).call(operation, (answer) => {
      if (answer.is === "accepted" || (answer.is === "refused" && answer.code === "PAUSE_NOT_FOUND")) done();
      else time.after(this.nodes.some(({ isUp }) => isUp) ? 50 : time.now, () => this.insist(operation, done));
    });
  }
}
