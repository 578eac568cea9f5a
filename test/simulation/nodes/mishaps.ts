import type { Admin } from "./admin.js";
import type { Node } from "./machine/node.js";
import type { People } from "./people.js";
import type { Stage } from "./stage.js";
import { DAY_MS } from "./world/bank.js";
import type { Edition } from "./world/blueprint.js";
import type { Records } from "./world/records.js";

/** Shorter and longer than a lease. */
const CLOCK_STEPS_MS = [-5000, -5000, -700, 700, 5000];

/** What befalls the nodes, the records and the runs. Each mishap sets its own end, so in time all is well. */
export class Mishaps {
  /** The catalog that every node is to end up with. */
  private intended: Edition;
  private isOutage = false;
  /** The furthest that a clock has been wrong. */
  clockErrorMs = 0;

  constructor(
    private readonly stage: Stage,
    private readonly nodes: readonly Node[],
    private readonly records: Records,
    private readonly admin: Admin,
    private readonly onBoot: () => void,
  ) {
    this.intended = stage.blueprint.first;
  }

  /** A clock may be wrong from the first. */
  begin(): void {
    if (this.stage.faults.strikes("clock", 20)) this.stepClock();
  }

  /** A moment at which something may go wrong for a run. Most is at stake during its waits, and once it has written. */
  tempt(people: People, moment: "read" | "write" | "wait"): void {
    const { faults, random, time } = this.stage;
    const { errand, decisions } = people.history;
    const weight = moment === "read" ? 0.5 : 6;
    const hasWritten = decisions.size > 0;
    const soon = (mishap: () => void): void => time.after(random.between(0, 70), mishap);
    if (faults.strikes("record", weight)) soon(() => this.records.change(random.pick(errand.orderIds)));
    if (faults.strikes("clock", moment === "read" ? 1 : 6)) soon(() => this.stepClock());
    if (faults.strikes("catalog", weight * (hasWritten ? 3 : 1))) soon(() => this.roll(people));
    if (faults.strikes("crash", weight)) soon(() => this.crash());
    if (faults.strikes("cancel", weight * (hasWritten ? 8 : 1))) soon(() => people.cancel());
    if (faults.strikes("pause", moment === "read" ? 2 : 6)) soon(() => this.admin.intervene());
    if (moment === "write" && faults.strikes("outage")) soon(() => this.outage());
  }

  /** Of one node, or of the machine that both are on. */
  private stepClock(): void {
    const { random, time, note } = this.stage;
    const nodes = random.chance(0.3) ? this.nodes : [random.pick(this.nodes)];
    const set = (errorMs: number): void => {
      for (const node of nodes) {
        const stepMs = errorMs - node.clockErrorMs;
        if (stepMs !== 0) note(`clock stepped ${stepMs < 0 ? "back" : "forth"}`, [node.name, stepMs]);
        node.clockErrorMs = errorMs;
      }
    };
    const errorMs = random.pick(CLOCK_STEPS_MS);
    this.clockErrorMs = Math.max(this.clockErrorMs, Math.abs(errorMs));
    set(errorMs);
    time.after(random.between(100, 3000), () => set(0));
  }

  /** One node gets another catalog. Later the other follows, or the first goes back. */
  private roll(people: People): void {
    const { blueprint, random, time, note } = this.stage;
    const edition = random.pick(blueprint.later);
    const deploy = (node: Node, what: Edition): void => node.deploy(what, random.pick(["reload", "restart"] as const));
    note(`catalog with ${edition.name}`);
    deploy(random.pick(this.nodes), edition);
    // A compensation's edit shows only in a run that is undone.
    if (edition.undoPath !== blueprint.first.undoPath) time.after(random.between(0, 200), () => people.cancel());
    if (edition.name !== "goal missing" && random.chance(0.7)) this.intended = edition;
    time.after(random.between(1, 4000), () => {
      for (const node of this.nodes) deploy(node, this.intended);
    });
  }

  private crash(): void {
    const { random, time, note } = this.stage;
    const node = random.pick(this.nodes);
    note("crash", node.name);
    node.crash();
    time.after(random.between(1, 3000), () => this.boot(node));
  }

  /** Everything is down for longer than the bank remembers a key. */
  private outage(): void {
    if (this.isOutage) return;
    this.isOutage = true;
    this.stage.note("outage of three days");
    for (const node of this.nodes) node.crash();
    this.stage.time.after(3 * DAY_MS, () => {
      this.isOutage = false;
      for (const node of this.nodes) this.boot(node);
    });
  }

  private boot(node: Node): void {
    if (this.isOutage) return;
    node.boot();
    this.onBoot();
  }
}
