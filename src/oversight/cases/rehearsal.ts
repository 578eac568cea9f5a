import type { CompiledCatalog } from "../../engines/compiled-catalog.js";
import { driveInMemory } from "../../engines/in-memory.js";
import { answerWithoutWriting } from "../../engines/simulate.js";
import { RumoError } from "../../model/diagnostic.js";
import type { RunEvent } from "../../model/events.js";
import type { Principal } from "../../model/principal.js";
import { principalOf } from "../../operations/identity.js";
import type { Action } from "../../runtime/actions/action.js";
import { type NewRun, resumeRun, startRun } from "../../runtime/machine.js";
import type { Command, Input } from "../../runtime/protocol.js";
import { Session } from "../../runtime/session.js";
import { replay } from "../../runtime/state/apply.js";
import { gather, viewOf, withValues } from "../../runtime/steps/gather.js";
import { Ledger } from "./ledger.js";
import type { Case } from "./reading.js";
import { type Address, CaseProblem, type Script } from "./script.js";
import { StandIns } from "./stand-ins.js";

/** Stops a poll that a case never ends, within a second or so. */
const MOST_WAKES = 20_000;
/** No jitter, so that a case always takes the same course. */
const OPTIONS = { random: () => 0.5 };

/** One case's run, on the real state machine, in memory. Its clock stands still during calls, and jumps over sleeps. */
export class Rehearsal {
  readonly events: RunEvent[] = [];
  readonly problems = new Set<string>();
  readonly notes: string[] = [];
  session: Session;
  readonly #case: Case;
  readonly #compiled: CompiledCatalog;
  readonly #script: Script;
  readonly #standIns: StandIns;
  readonly #ledger: Ledger;
  #now: number;
  #wakes = 0;

  constructor(written: Case, script: Script, compiled: CompiledCatalog, run: NewRun, now: number) {
    this.#case = written;
    this.#compiled = compiled;
    this.#script = script;
    this.#standIns = new StandIns(compiled.catalog, this.#script, written.settings);
    this.#ledger = new Ledger(written.totals ?? {}, now);
    this.#now = now;
    this.session = startRun(run, compiled, OPTIONS, now);
  }

  /** Takes the run as far as the case's replies and approvals go. Returns how many approvals were asked for. */
  async play(): Promise<number> {
    const { approve = [] } = this.#case;
    let approvals = 0;
    for (;;) {
      await this.#drive();
      const { status, openConfirmation, principal } = this.session.state;
      if (this.problems.size > 0) return approvals;
      const approver = status === "AWAITING_CONFIRMATION" ? approve[approvals] : undefined;
      if (approver !== undefined && openConfirmation !== undefined) {
        approvals++;
        const by = principalOf({ ...approver, tenant: principal.tenant });
        const refusal = this.#act({ type: "approve", by, fingerprint: openConfirmation.request.fingerprint });
        if (refusal !== undefined) this.notes.push(`Approval ${approvals} was refused: ${refusal.message}`);
      } else if (status !== "WAITING_HUMAN" || !this.#answerQuestion(principal)) {
        return approvals;
      }
    }
  }

  async #drive(): Promise<void> {
    const clock = { now: () => this.#now, waitUntil: (at: number) => this.#jumpTo(at) };
    await driveInMemory(this.session, (command) => this.#answer(command), clock);
    this.#takeCounts();
    for (const event of this.session.takeNewEvents()) {
      this.events.push(event);
      if (event.type !== "PLAN_STEP_FAILED" || !this.#standIns.unanswered.has(event.stepId)) continue;
      const { capabilityId: id, message } = event;
      const cause = this.session.vault.get(message);
      this.problems.add(`The catalog reads the result of the write "${id}". ${cause} Add it: results: { ${id}: … }`);
    }
  }

  #takeCounts(): void {
    this.#ledger.add(this.session.takeRecords().counts);
  }

  #jumpTo(at: number): boolean {
    if (this.problems.size === 0 && ++this.#wakes > MOST_WAKES) {
      const [step] = this.session.state.sleeping;
      this.problems.add(
        `"${step?.capabilityId}" still waits after ${MOST_WAKES} tries. Give it a reply that ends that.`,
      );
    }
    this.#now = Math.max(this.#now, at);
    return this.problems.size === 0;
  }

  async #answer(command: Command): Promise<Input | undefined> {
    if (command.type === "recall") {
      this.#takeCounts();
      const standings = command.questions.map((question) => this.#ledger.standingOf(question));
      return { type: "recalled", ticket: command.ticket, standings };
    }
    if (command.type !== "call") return answerWithoutWriting(this.session, command, this.#compiled, undefined);
    const { ticket, call } = command;
    try {
      return { type: "called", ticket, outcomes: await this.#standIns.answer({ ...call, now: call.now ?? this.#now }) };
    } catch (error) {
      this.#noteProblem(error);
      return undefined;
    }
  }

  /** A `human` handler's result is the person's answer. Returns whether the case had one. */
  #answerQuestion(requester: Principal): boolean {
    const { session } = this;
    for (const step of session.state.openTracks().flatMap(({ active }) => [...active])) {
      const capability = session.capabilityOf(step);
      if (step.question === undefined || capability === undefined) continue;
      const scope = () => viewOf(session, capability, withValues(session, gather(session, step), step.used)).scope;
      const { role } = step.question;
      const by = principalOf({ ...requester, agent: false, roles: role === undefined ? [] : [role] });
      try {
        const reply = this.#script.take([capability.id, capability.origin].map((id): Address => [id, scope]));
        if (reply === undefined || reply.failure !== undefined) continue;
        const refusal = this.#act({ type: "answer", by, answer: reply.result, step: step.id });
        if (refusal !== undefined) throw new CaseProblem(`"${capability.id}": ${refusal.message}`);
      } catch (error) {
        this.#noteProblem(error);
      }
      return true;
    }
    return false;
  }

  /** On a new session, made from the events as another process would. A refused action so changes nothing. */
  #act(action: Action): RumoError | undefined {
    const { state, vault } = this.session;
    const next = new Session(replay(state.runId, this.events, state.plans), vault, this.#compiled, OPTIONS);
    try {
      const refusal = resumeRun(next, { action }, this.#now);
      this.session = next;
      return refusal;
    } catch (error) {
      if (error instanceof RumoError) return error;
      throw error;
    }
  }

  #noteProblem(error: unknown): void {
    if (!(error instanceof CaseProblem)) throw error;
    this.problems.add(error.message);
  }
}
