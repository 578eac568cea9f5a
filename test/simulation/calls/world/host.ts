import { loadLocalEngine } from "../../../../src/engines/engines.js";
import type { RunEvent } from "../../../../src/model/events.js";
import { assemble, type OpenRumo, openParts, type RumoOptions } from "../../../../src/rumo.js";
import type { Database } from "../../nodes/machine/database.js";
import type { Process } from "../../nodes/machine/virtual-time.js";
import { pause, type Stage } from "../stage.js";

/** `died`: the process crashed before it answered. */
export type Reply<Value> = { is: "value"; value: Value } | { is: "error"; error: unknown } | { is: "died" };

export interface Listener {
  heard(event: RunEvent, runId: string, host: string): void;
  crashed(host: string): void;
}

/** What a host runs each time it starts. */
export interface Program {
  options: RumoOptions;
  /** Puts its catalog in force, and governs its tools. */
  equip(open: OpenRumo): Promise<void>;
}

interface Life extends Process {
  open: OpenRumo;
  /** For each request that is still unanswered, the way to tell its sender of a crash. */
  unanswered: Set<() => void>;
}

/** A program that runs the real library on the shared database, and starts again after a crash. */
export class Host {
  private life: Life | undefined;

  constructor(
    readonly name: string,
    private readonly stage: Omit<Stage, "faults">,
    private readonly database: Database,
    private readonly listener: Listener,
    private readonly program: Program,
  ) {}

  bootAfter(ms: number): void {
    const { stage, program } = this;
    const process: Process = { alive: true, machine: stage.machine };
    const boot = async (): Promise<void> => {
      const options = { env: {}, ...program.options };
      await loadLocalEngine();
      const open = assemble(await openParts(options, { store: stage.loads.watch(this.database.openStore()) }));
      await open.context.storage.memory();
      open.rumo.subscribe((event, { runId }) => this.listener.heard(event, runId, this.name));
      await program.equip(open);
      this.life = Object.assign(process, { open, unanswered: new Set<() => void>() });
    };
    stage.time.after(ms, boot, process);
  }

  crash(): void {
    const { life } = this;
    if (life === undefined) return;
    life.alive = false;
    this.life = undefined;
    this.stage.note("crash", this.name);
    this.listener.crashed(this.name);
    for (const tell of life.unanswered) tell();
    this.bootAfter(this.stage.random.pick([1, 20, 300, 3000]));
  }

  /** Waits until the process is up. The reply is heard as a task of the outside world's. */
  async ask<Value>(work: (open: OpenRumo) => Promise<Value>): Promise<Reply<Value>> {
    while (this.life === undefined) await pause(this.stage, 20);
    const { life } = this;
    const { time } = this.stage;
    return new Promise((resolve) => {
      const reply = (given: Reply<Value>): void => {
        life.unanswered.delete(died);
        time.after(0, () => resolve(given));
      };
      const died = (): void => reply({ is: "died" });
      const start = (): void =>
        void work(life.open).then(
          (value) => reply({ is: "value", value }),
          (error: unknown) => reply({ is: "error", error }),
        );
      life.unanswered.add(died);
      time.after(0, start, life);
    });
  }
}
