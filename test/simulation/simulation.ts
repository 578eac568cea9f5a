import type { Call } from "../../src/model/call.js";
import { RumoError } from "../../src/model/diagnostic.js";
import { newFacts } from "../../src/model/facts.js";
import { hasEnded, type Run } from "../../src/model/run.js";
import type { Action } from "../../src/runtime/actions/action.js";
import { act, changeWorld, resumeRun, startRun, suspend } from "../../src/runtime/machine.js";
import type { Records } from "../../src/runtime/protocol.js";
import { Session, type SessionOptions } from "../../src/runtime/session.js";
import { viewRun } from "../../src/runtime/view/run.js";
import { Fuse } from "./engine/fuse.js";
import { Journal, RUN_ID, SECRET } from "./engine/journal.js";
import { type Host, Owner } from "./engine/owner.js";
import type { RuleMemory } from "./engine/rule-memory.js";
import { checkAccounts, checkReplay } from "./oracles/accounts.js";
import { Consent } from "./oracles/consent.js";
import { Gatekeeper } from "./oracles/gatekeeper.js";
import { History } from "./oracles/history.js";
import { type Desk, People } from "./people.js";
import type { Stage } from "./stage.js";
import { Tenant } from "./tenant.js";
import { ensure } from "./violation.js";
import { CONFIRMATION_TTL_MS } from "./world/blueprint.js";
import { Directory, REQUESTER } from "./world/directory.js";
import type { Rules } from "./world/rulebook.js";
import { Service } from "./world/service.js";
import { Things } from "./world/things.js";

/** One run in its world: it hands the run from owner to owner, and shows the oracles all that happens. */
export class Simulation implements Host, Desk {
  readonly journal = new Journal();
  readonly directory = new Directory();
  readonly things: Things;
  readonly service: Service;
  readonly consent: Consent;
  readonly history: History;
  readonly people: People;
  readonly tenant: Tenant;
  readonly memory: RuleMemory;
  rules: Rules;
  owner: Owner | undefined;
  ended = false;
  /** The corrections that are on disk. */
  readonly corrected: Record<string, unknown> = {};

  private readonly stage: Stage;
  private readonly gatekeeper: Gatekeeper;
  private readonly fuse = new Fuse();
  private readonly options: SessionOptions;
  private told = { directory: new Directory(), sessionStartedAt: 0, cancelled: false };
  /** Counts hand-overs, so that a visit which one of them overtook is called off. */
  private turn = 0;

  constructor(stage: Stage, rules: Rules) {
    this.stage = stage;
    this.rules = rules;
    this.things = new Things(stage);
    this.service = new Service(stage, this.things);
    this.consent = new Consent(this.service);
    this.history = new History(this.service);
    this.gatekeeper = new Gatekeeper(stage, this.things, this.history, this.consent);
    this.tenant = new Tenant(stage, this.journal, this.service);
    this.memory = this.tenant.memory;
    this.people = new People(stage, this);
    this.consent.blanket = stage.random.chance(0.1);
    const autoApprover = this.consent.blanket ? this.directory.person(REQUESTER) : undefined;
    this.options = { random: () => stage.random.next(), autoApprover };
  }

  start(): void {
    const { blueprint, clock } = this.stage;
    const request = { goalId: "main", principal: this.directory.person(REQUESTER), preferences: {} };
    const inputs = newFacts({ id: blueprint.each === undefined ? "a" : "list", memo: "memo" });
    const offered = blueprint.quoteIsEvidence && blueprint.each === undefined;
    const conditions = offered ? { evidence: [{ fact: "quote", source: "quote.get" }] } : undefined;
    const planning = this.rules.planner.plan({ ...request, now: clock.now, facts: inputs, conditions, runnable: true });
    const plan = planning.selectedPlan;
    if (plan === undefined) {
      this.stage.note("no plan", planning.rejectedReasons);
      this.ended = true;
      return;
    }
    const run = { ...request, runId: RUN_ID, secret: SECRET, inputs, onFailure: blueprint.onFailure, plan, planning };
    this.own(startRun(run, this.fuse.around(this.rules), this.options, clock.now));
  }

  view(): Run {
    const { state, vault } = this.journal.load();
    return viewRun(state, vault);
  }

  crash(): void {
    if (this.owner === undefined) return;
    this.stage.note("crash");
    this.owner.phase = "gone";
    this.owner = undefined;
    this.visit(this.stage.random.pick([0, 30, 6000]));
  }

  suspend(): void {
    const { owner } = this;
    if (owner?.phase !== "driving") return;
    this.stage.note("suspend");
    owner.move((now) => suspend(owner.session, now));
  }

  useRules(rules: Rules): void {
    const { owner } = this;
    this.stage.note("rules changed", { ...rules.edition, policy: rules.edition.policy.name });
    this.rules = rules;
    owner?.move((now) => changeWorld(owner.session, this.fuse.around(rules), now));
  }

  submit(action: Action): string | undefined {
    this.stage.note(`action ${action.type}`, action);
    const { owner } = this;
    const position = owner?.session.state.position;
    try {
      if (owner === undefined) this.take(action);
      else this.actThrough(owner, action);
      return undefined;
    } catch (error) {
      if (!(error instanceof RumoError) || error.code === "VALUE_CORRUPT") throw error;
      ensure(owner?.session.state.position === position, "machine", `a refused ${action.type} changed the run`);
      this.stage.note(`refused ${error.code}`);
      return error.code;
    }
  }

  commit(records: Records, live: Run | undefined): void {
    const events = this.journal.append(records);
    this.memory.count(records.counts);
    for (const event of events) {
      this.stage.note(event.type, event);
      if ("error" in event) this.stage.note(`error ${event.error.code}`);
      if (event.type === "PLAN_STEP_COMPLETED" && event.by !== undefined) this.stage.note(`completed by ${event.by}`);
      if (event.type === "INPUT_CORRECTED") {
        for (const [name, ref] of event.inputs) this.corrected[name] = this.journal.load().vault.get(ref ?? "");
      }
      this.history.follow(event);
      this.gatekeeper.follow(event);
    }
    this.tenant.judge(events);
    if (live === undefined) return;
    checkReplay(live, this.view());
    if (this.owner?.phase === "releasing") checkAccounts(live, this.service, this.history);
  }

  released(wakeAt: number | undefined): void {
    const { random, clock, faults } = this.stage;
    this.ended = hasEnded(this.owner?.session.state.status ?? "RUNNING");
    this.owner = undefined;
    if (wakeAt !== undefined) this.visit(wakeAt - clock.now);
    else if (!this.ended) this.visit(faults.strikes("approval", 0.15) ? CONFIRMATION_TTL_MS : random.between(1, 8000));
  }

  afterMove({ state }: Session): void {
    this.fuse.reset();
    if (state.latestConfirmation !== undefined)
      this.consent.asked(state.latestConfirmation.request.fingerprint, this.rules.edition);
  }

  beforeWrite(call: Call, locks: ReadonlySet<string>): void {
    this.stage.note("sent", call.items);
    // Items have ids of their own.
    const { id: _id, ...shared } = this.corrected;
    const inputs = this.stage.blueprint.each === undefined ? this.corrected : shared;
    const { needApproval } = this.tenant;
    this.gatekeeper.check(call, { ...this.told, edition: this.rules.edition, inputs, locks, needApproval });
  }

  /** Comes back to a run that has no owner, and again until someone has taken it. */
  private visit(delayMs: number): void {
    const turn = ++this.turn;
    this.stage.clock.after(delayMs, () => {
      if (turn !== this.turn) return;
      const run = this.journal.events.length === 0 ? undefined : this.view();
      if (run === undefined) this.start();
      else if (run.status === "RUNNING") this.take(undefined);
      else if (hasEnded(run.status)) this.ended = true;
      else if (run.status !== "PAUSED") this.people.attend(run);
      else if (!this.isHeldByPause()) this.take(undefined);
      if (turn === this.turn && !this.ended) this.visit(this.stage.random.between(1, 1000));
    });
  }

  private isHeldByPause(): boolean {
    const { pause } = this.journal.load().state;
    return this.memory.pauses.some(({ id }) => id === pause?.id);
  }

  private actThrough(owner: Owner, action: Action): void {
    const confirming = action.type === "approve" || action.type === "reject";
    if (owner.phase !== "driving" || (confirming && owner.session.state.status !== "RUNNING")) {
      throw new RumoError("conflict", "RUN_OWNED", "The run is being given up.");
    }
    owner.move((now) => {
      act(owner.session, action, now);
      if (action.type === "cancel") this.told.cancelled = true;
      if (action.type === "signal" && action.revoke)
        this.told.directory.revokeRoles(action.subject ?? "", action.revoke);
    });
  }

  private take(action: Action | undefined): void {
    if (this.journal.events.length === 0) throw new RumoError("notFound", "RUN_NOT_FOUND", "It was never stored.");
    const { state, vault } = this.journal.load();
    const session = new Session(state, vault, this.fuse.around(this.rules), this.options);
    // A cancel or a signal may have been left for an owner that then died.
    const wasPosted = (action?.type === "cancel" || action?.type === "signal") && this.stage.random.chance(0.3);
    const given = wasPosted ? { posted: [action] } : { action };
    const authority = ({ user }: { user: string }): readonly string[] | undefined => this.directory.rolesOf(user);
    const refusal = resumeRun(session, { ...given, authority }, this.stage.clock.now);
    this.own(session, action?.type === "cancel" || action?.type === "reject");
    if (refusal !== undefined) throw refusal;
  }

  private own(session: Session, cancelling = false): void {
    const cancelled =
      cancelling ||
      this.journal.events.some(({ type }) => type === "CANCEL_REQUESTED" || type === "CONFIRMATION_REJECTED");
    this.told = { directory: new Directory(this.directory), sessionStartedAt: this.stage.clock.now, cancelled };
    this.turn++;
    this.owner = new Owner(this.stage, this, session);
    this.owner.move(() => undefined);
  }
}
