import type { Call } from "../../../src/model/call.js";
import type { Command, Input, Ticket } from "../../../src/runtime/protocol.js";
import type { Stage } from "../stage.js";
import { ensure } from "../violation.js";
import type { Rules } from "../world/rulebook.js";
import type { Service } from "../world/service.js";
import type { Things } from "../world/things.js";
import type { RuleMemory } from "./rule-memory.js";

export interface Surroundings {
  readonly service: Service;
  readonly things: Things;
  readonly rules: Rules;
  readonly memory: RuleMemory;
  beforeWrite(call: Call, locks: ReadonlySet<string>): void;
}

interface Process {
  later(delayMs: number, task: () => void): void;
  deliver(input: Input): void;
}

/** Answers one session's commands, each after a random delay. A dropped call still answers, as a real one may. */
export class Dispatcher {
  locks: ReadonlySet<string> = new Set();
  private readonly stage: Stage;
  private readonly surroundings: Surroundings;
  private readonly process: Process;
  private readonly dropped = new Set<Ticket>();
  private readonly unitsHeld = new Set<Ticket>();
  private readonly unitsAwaited = new Set<Ticket>();
  private readonly pooledCalls = new Set<Ticket>();

  constructor(stage: Stage, surroundings: Surroundings, process: Process) {
    this.stage = stage;
    this.surroundings = surroundings;
    this.process = process;
  }

  dispatch(command: Command): void {
    const { random, clock } = this.stage;
    const { ticket } = command;
    switch (command.type) {
      case "call":
        this.call(ticket, command.call);
        return;
      case "lock":
        this.lock(command);
        return;
      case "takeUnits":
        this.unitsAwaited.add(ticket);
        this.handOutUnits();
        return;
      case "giveWay":
        this.answer({ type: "gaveWay", ticket });
        return;
      case "drop":
        this.dropped.add(ticket);
        for (const tickets of [this.unitsAwaited, this.unitsHeld, this.pooledCalls]) tickets.delete(ticket);
        this.handOutUnits();
        return;
      case "recall":
        this.process.later(random.between(0, 5), () => {
          const standings = command.questions.map((question) => this.surroundings.memory.standing(question));
          this.answer({ type: "recalled", ticket, standings });
        });
        return;
      case "replan": {
        const { request } = command;
        const planning = this.surroundings.rules.planner.plan({ ...request, goalId: request.goalId ?? "" });
        this.answer({ type: "replanned", ticket, planning });
        return;
      }
      case "findEvidence": {
        const found = { value: random.between(10, 95), observedAt: clock.now - 1000, untrusted: false };
        this.answer({ type: "evidence", ticket, found: random.chance(0.7) ? found : undefined });
      }
    }
  }

  private answer(input: Input): void {
    this.process.later(this.stage.random.between(0, 10), () => this.process.deliver(input));
  }

  private call(ticket: Ticket, call: Call): void {
    const { rules, service } = this.surroundings;
    if (call.write) this.surroundings.beforeWrite(call, this.locks);
    if (call.items.length > 1) this.stage.note("batch");
    if (call.mode !== "dryRun" && rules.catalog.capabilities.get(call.capabilityId)?.uses.line !== undefined) {
      this.pooledCalls.add(ticket);
      ensure(this.pooledCalls.size <= this.unitsHeld.size, "isolation", `${call.capabilityId} has no pool unit`);
    }
    const takesMs = this.stage.random.between(1, 60);
    const outcomes = service.answer(call, takesMs);
    this.process.later(takesMs, () => {
      this.pooledCalls.delete(ticket);
      this.process.deliver({ type: "called", ticket, outcomes });
    });
  }

  /** Asking for more gives up what is held, so other runs may get in between. */
  private lock({ ticket, resources, readSince }: Extract<Command, { type: "lock" }>): void {
    this.locks = new Set();
    this.process.later(this.stage.random.between(0, 30), () => {
      if (this.dropped.has(ticket)) return;
      this.locks = new Set(resources);
      const changed = this.surroundings.things.writtenSince(resources, readSince);
      if (changed.length > 0) this.stage.note("lock reports a change");
      this.process.deliver({ type: "locked", ticket, changed });
    });
  }

  private handOutUnits(): void {
    for (const ticket of this.unitsAwaited) {
      if (this.unitsHeld.size >= this.stage.blueprint.poolCapacity) return;
      this.unitsAwaited.delete(ticket);
      this.unitsHeld.add(ticket);
      this.stage.note("units taken");
      this.answer({ type: "unitsTaken", ticket });
    }
  }
}
