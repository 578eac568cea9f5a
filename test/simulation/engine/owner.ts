import type { Pause } from "../../../src/model/pause.js";
import type { Run } from "../../../src/model/run.js";
import { clearanceOf } from "../../../src/runtime/clearance.js";
import { receive, tick, wakeAt } from "../../../src/runtime/machine.js";
import type { Command, Input, Records } from "../../../src/runtime/protocol.js";
import type { Session } from "../../../src/runtime/session.js";
import { viewRun } from "../../../src/runtime/view/run.js";
import type { Stage } from "../stage.js";
import { ensure } from "../violation.js";
import { Dispatcher, type Surroundings } from "./dispatcher.js";

const LONGEST_SLEEP_MS = 1000;

function isWrite(command: Command): boolean {
  return command.type === "call" && command.call.write;
}

export interface Host extends Surroundings {
  /** `live` is the run as its owner saw it when the records were taken, where that is to be compared. */
  commit(records: Records, live: Run | undefined): void;
  released(wakeAt: number | undefined): void;
  afterMove(session: Session): void;
}

/** One process's turn at the run. It keeps the contract of the local engine's driver, on virtual time. */
export class Owner {
  readonly session: Session;
  readonly dispatcher: Dispatcher;
  phase: "driving" | "releasing" | "gone" = "driving";
  private readonly stage: Stage;
  private readonly host: Host;
  private afterSave: Command[] = [];
  private saving = false;
  private savedPosition = 0;
  private alarm: number | undefined;

  constructor(stage: Stage, host: Host, session: Session) {
    this.stage = stage;
    this.host = host;
    this.session = session;
    this.dispatcher = new Dispatcher(stage, host, {
      later: (delayMs, task) => this.later(delayMs, task),
      deliver: (input) => this.deliver(input),
    });
  }

  move(transition: (now: number) => void): void {
    if (this.phase !== "driving") return;
    transition(this.stage.clock.now);
    this.host.afterMove(this.session);
    for (const command of this.session.takeCommands()) {
      const needsCounts = command.type === "recall" && this.savedPosition < this.session.countedAt;
      if (isWrite(command) || needsCounts) this.afterSave.push(command);
      else this.dispatcher.dispatch(command);
    }
    if (this.afterSave.length > 0 || this.release() !== undefined) this.save();
    else if (this.session.hasRecords) this.later(this.stage.random.pick([0, 20]), () => this.save());
    this.setAlarm();
  }

  private deliver(input: Input): void {
    this.move((now) => receive(this.session, input, now));
  }

  private later(delayMs: number, task: () => void): void {
    this.stage.clock.after(delayMs, () => {
      if (this.phase !== "gone") task();
    });
  }

  private release(): { wakeAt: number | undefined } | undefined {
    const { session } = this;
    if (session.outstanding.size > 0) return undefined;
    if (session.state.status !== "RUNNING") return { wakeAt: undefined };
    if (session.suspended) return { wakeAt: session.now };
    const at = wakeAt(session);
    ensure(at !== undefined, "settles", "the run is RUNNING, but awaits nothing and never wakes");
    return at - session.now > LONGEST_SLEEP_MS ? { wakeAt: at } : undefined;
  }

  private setAlarm(): void {
    const at = wakeAt(this.session);
    if (at === undefined || at === this.alarm || this.phase !== "driving") return;
    this.alarm = at;
    this.later(at - this.stage.clock.now, () => {
      if (this.alarm !== at) return;
      this.alarm = undefined;
      this.move((now) => tick(this.session, now));
    });
  }

  /** A crash may fall before the commit, or between the commit and its acknowledgement. */
  private save(): void {
    const { session, afterSave } = this;
    const { random } = this.stage;
    if (this.saving || this.phase !== "driving") return;
    const release = this.release();
    if (!session.hasRecords && afterSave.length === 0 && release === undefined) return;
    this.saving = true;
    this.afterSave = [];
    if (release !== undefined) this.phase = "releasing";
    const records = session.takeRecords();
    const { position } = session.state;
    const clearance = clearanceOf(session, afterSave, () => this.stage.clock.now);
    const live = release !== undefined || random.chance(0.1) ? viewRun(session.state, session.vault) : undefined;

    this.later(random.between(0, 6), () => {
      if (clearance !== undefined && !this.host.memory.clears(clearance)) {
        const { pauses } = this.host.memory;
        this.later(random.between(0, 3), () => this.withheld(records, afterSave, pauses));
        return;
      }
      this.host.commit(records, live);
      if (release === undefined) {
        this.later(random.between(0, 3), () => this.saved(afterSave, position));
      } else {
        this.phase = "gone";
        this.host.released(release.wakeAt);
      }
    });
  }

  private withheld(records: Records, commands: readonly Command[], pauses: readonly Pause[]): void {
    this.session.returnRecords(records);
    this.afterSave.unshift(...commands.filter((command) => !isWrite(command)));
    for (const { ticket } of commands.filter(isWrite)) this.deliver({ type: "heldBack", ticket, pauses });
    this.saving = false;
    this.save();
  }

  private saved(commands: readonly Command[], position: number): void {
    this.savedPosition = position;
    for (const command of commands) {
      const outstanding = this.session.outstanding.get(command.ticket);
      ensure(outstanding !== undefined || !isWrite(command), "machine", "a write was dropped after its intent");
      if (isWrite(command) && (this.session.suspended || outstanding?.isOvertaken?.())) {
        this.stage.note("write held back");
        this.deliver({ type: "heldBack", ticket: command.ticket });
      } else {
        this.dispatcher.dispatch(command);
      }
    }
    this.saving = false;
    this.save();
  }
}
