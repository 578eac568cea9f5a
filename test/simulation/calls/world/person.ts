import { RumoError } from "../../../../src/model/diagnostic.js";
import type { Run } from "../../../../src/model/run.js";
import type { Context } from "../../../../src/operations/context.js";
import { approve, reject, resume, settle } from "../../../../src/runs/acting.js";
import { show } from "../../../../src/runs/reading.js";
import type { Ledger } from "../oracles/ledger.js";
import type { Write } from "../oracles/records.js";
import { pause, type Stage } from "../stage.js";
import type { Host } from "./host.js";
import { APPROVER, LARGE } from "./rules.js";

/**
 * Answers confirmations and settles doubts, late but truthfully, from a process that has no tool. It calls the operations
 * themselves, since their methods load them on each use, which takes real time.
 */
export class Person {
  constructor(
    private readonly stage: Stage,
    private readonly ledger: Ledger,
    private readonly desk: Host,
    private readonly workers: readonly Host[],
  ) {}

  async attend(): Promise<never> {
    const { random } = this.stage;
    const slowestMs = random.pick([60, 400, 4000]);
    for (;;) {
      await pause(this.stage, random.between(20, slowestMs));
      const waiting = this.ledger.writes.filter(({ endedAt }) => endedAt === undefined);
      if (waiting.length === 0) continue;
      const write = random.pick(waiting);
      const run = await this.act(this.desk, (context) => show(context, write.runId, {}));
      if (run?.confirmation !== undefined) await this.decide(write, run.confirmation);
      else if (run?.status === "REQUIRES_REVIEW") await this.settle(write);
    }
  }

  private async decide(write: Write, confirmation: NonNullable<Run["confirmation"]>): Promise<void> {
    const { random, faults, note, machine } = this.stage;
    const { runId, call } = write;
    const { fingerprint, corrects = [], roles, expiresAt } = confirmation;
    if (Date.parse(expiresAt) < Date.now() + machine.clockErrorMs) {
      note("confirmation expired", call.name);
      await this.act(random.pick(this.workers), (context) => resume(context, runId, {}));
      return;
    }
    const options = { fingerprint, ...(roles.length > 0 ? APPROVER : { ...APPROVER, user: call.user }) };
    const corrected = corrects.map((earlier) => this.ledger.writeOf(earlier.runId));
    // Approving would say that those were not applied.
    if (corrected.some(({ effect }) => effect !== undefined) || faults.strikes("person")) {
      note("person rejects", call.name);
      await this.act(this.desk, (context) => reject(context, runId, options));
      return;
    }
    note(corrected.length > 0 ? "person approves a correction" : "person approves", call.name);
    write.isApproved = true;
    write.corrects = corrected;
    // The requester may not settle a write that needed a role.
    const settled = corrected.filter((earlier) => roles.length > 0 || earlier.call.amount < LARGE);
    for (const earlier of settled) this.ledger.settling(earlier);
    const host = random.chance(0.7) ? this.desk : random.pick(this.workers);
    await this.act(host, (context) => approve(context, runId, options));
  }

  private async settle(write: Write): Promise<void> {
    const { random, faults, note } = this.stage;
    const truth = write.effect === undefined ? "retry" : "applied";
    const decision = faults.strikes("person") ? "abandon" : truth;
    const result = decision === "applied" && random.chance(0.5) ? write.effect?.result : undefined;
    note(`person settles ${decision}`, write.call.name);
    this.ledger.settling(write);
    write.isAbandoned ||= decision === "abandon";
    const options = { ...APPROVER, decision, result, reason: "I looked." } as const;
    await this.act(this.desk, (context) => settle(context, write.runId, options));
  }

  /** Nothing if the process died, or the run had moved on. */
  private async act(host: Host, work: (context: Context) => Promise<Run>): Promise<Run | undefined> {
    const reply = await host.ask(({ context }) => work(context));
    if (reply.is !== "error") return reply.is === "value" ? reply.value : undefined;
    if (!(reply.error instanceof RumoError) || reply.error.kind !== "conflict") throw reply.error;
    this.stage.note(`person is refused ${reply.error.code}`);
    return undefined;
  }
}
