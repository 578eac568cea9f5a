import type { Tool } from "ai";
import { describeTool } from "../../../../src/adapters/ai-sdk/describe-tool.js";
import { RumoError } from "../../../../src/model/diagnostic.js";
import type { RunEvent } from "../../../../src/model/events.js";
import { assemble, type OpenRumo, openParts } from "../../../../src/rumo.js";
import type { Database } from "../../nodes/machine/database.js";
import type { Process } from "../../nodes/machine/virtual-time.js";
import { halt, pause, type Stage } from "../stage.js";
import { rules } from "./rules.js";
import { SETTINGS, type ToolName } from "./tools.js";

/** `died`: the process crashed before it answered. */
export type Reply<Value> = { is: "value"; value: Value } | { is: "error"; error: unknown } | { is: "died" };

export interface Listener {
  heard(event: RunEvent, runId: string, host: string): void;
  crashed(host: string): void;
}

interface Life extends Process {
  open: OpenRumo;
  /** For each request that is still unanswered, the way to tell its sender of a crash. */
  unanswered: Set<() => void>;
}

/** A program that runs the real library on the shared database, and starts again after a crash. */
export class Host {
  private life: Life | undefined;

  /** With no `tools` it governs none, like the command line. */
  constructor(
    readonly name: string,
    private readonly stage: Stage,
    private readonly database: Database,
    private readonly listener: Listener,
    private readonly tools?: Record<ToolName, Tool>,
  ) {}

  bootAfter(ms: number): void {
    const { stage, tools } = this;
    const process: Process = { alive: true, machine: stage.machine };
    const boot = async (): Promise<void> => {
      const options = { env: {}, onError: (error: unknown) => this.noteError(error) };
      const open = assemble(await openParts(options, { store: stage.loads.watch(this.database.openStore()) }));
      open.context.catalogs.putInForce(await rules());
      await open.context.storage.memory();
      open.rumo.subscribe((event, { runId }) => this.listener.heard(event, runId, this.name));
      if (tools !== undefined) {
        // The first look at a schema loads a module. That takes real time, which only a task of its own may wait for.
        await describeTool("lookup", tools.lookup, {}).schema();
        open.rumo.govern(tools, { tools: SETTINGS });
      }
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

  /** It is reported when the approver of a correction may not settle the earlier write. Nothing else should be. */
  private noteError(error: unknown): void {
    if (error instanceof RumoError && error.kind === "forbidden") this.stage.note("doubt outlives its correction");
    else halt(this.stage, error);
  }
}
