import type { Invocation } from "../../handlers/invoker.js";
import type { Failure } from "../../model/failure.js";
import type { Prepared } from "../../model/receipt.js";
import type { Command, Input, Ticket } from "../../runtime/protocol.js";
import type { Session } from "../../runtime/session.js";
import { answerFindEvidence, answerReplan } from "../answers.js";
import type { CompiledCatalog } from "../compiled-catalog.js";
import { answerRecall } from "../totals.js";
import { Holdings } from "./holdings.js";
import type { Host } from "./host.js";
import type { Lessons } from "./lessons.js";
import type { Place } from "./recorder.js";

export interface Inbox {
  deliver(input: Input): void;
  fail(error: unknown): void;
  /** Resolves once the receipt is on disk, or to the reason why its write must not take effect. */
  recordReceipt(ticket: Ticket, prepared: Prepared): Promise<Failure | undefined>;
}

/** Carries out one session's commands, and hands back the answers. */
export class Dispatcher {
  compiled: CompiledCatalog;
  private readonly host: Host;
  private readonly session: Session;
  private readonly lessons: Lessons;
  private readonly inbox: Inbox;
  private readonly holdings: Holdings;
  private readonly calls = new Map<Ticket, { invocation: Invocation; write: boolean }>();

  constructor(
    host: Host,
    session: Session,
    compiled: CompiledCatalog,
    lessons: Lessons,
    { lease, tenantSecret }: Place,
    inbox: Inbox,
  ) {
    this.host = host;
    this.session = session;
    this.compiled = compiled;
    this.lessons = lessons;
    this.inbox = inbox;
    this.holdings = new Holdings({ store: host.memory.store, queue: host.queue, lease, tenantSecret, ...inbox });
  }

  get holdsNothing(): boolean {
    return this.holdings.areNone;
  }

  dispatch(command: Command): void {
    const { deliver, fail } = this.inbox;
    const { memory, planRemainder } = this.host;
    switch (command.type) {
      case "call":
        this.call(command);
        return;
      case "lock":
        this.holdings.lock(command);
        return;
      case "takeUnits":
        this.holdings.takeUnits(command, this.compiled.catalog);
        return;
      case "recall":
        answerRecall(command, this.session.state.principal.tenant, memory.store).then(deliver, fail);
        return;
      case "giveWay":
        setTimeout(() => deliver({ type: "gaveWay", ticket: command.ticket }), 1);
        return;
      case "drop":
        this.calls.get(command.ticket)?.invocation.abort();
        this.holdings.drop(command.ticket);
        return;
      case "replan":
        this.afterLessons(() =>
          answerReplan(this.session, command, { compiled: this.compiled, memory, planRemainder }),
        ).then(deliver, fail);
        return;
      case "findEvidence":
        this.afterLessons(() => answerFindEvidence(this.session, command, memory)).then(deliver, fail);
    }
  }

  /** Aborts the reads, and resolves when the writes in flight have ended. */
  stop(): Promise<unknown> | undefined {
    this.holdings.leaveQueues();
    if (this.calls.size === 0) return undefined;
    const calls = [...this.calls.values()];
    for (const { invocation, write } of calls) if (!write) invocation.abort();
    return Promise.all(calls.map(({ invocation }) => invocation.outcomes));
  }

  private call({ ticket, call }: Extract<Command, { type: "call" }>): void {
    const invocation = this.compiled.invoker.invoke(call, (prepared) => this.inbox.recordReceipt(ticket, prepared));
    this.calls.set(ticket, { invocation, write: call.write });
    invocation.outcomes.then((outcomes) => {
      this.calls.delete(ticket);
      this.inbox.deliver({ type: "called", ticket, outcomes });
    });
  }

  /** Evidence that this run has refuted must be gone before any is looked for. */
  private async afterLessons(answer: () => Promise<Input>): Promise<Input> {
    await this.lessons.save();
    return answer();
  }
}
