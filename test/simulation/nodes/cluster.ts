import type { RunEvent } from "../../../src/model/events.js";
import { hasEnded } from "../../../src/model/run.js";
import type { Rumo } from "../../../src/rumo.js";
import { PauseWatch } from "../oracles/pauses.js";
import { ensure } from "../violation.js";
import { Admin } from "./admin.js";
import type { Database } from "./machine/database.js";
import { Node } from "./machine/node.js";
import { Mishaps } from "./mishaps.js";
import { History } from "./oracles/history.js";
import { TotalOracle } from "./oracles/totals.js";
import { WriteOracle } from "./oracles/writes.js";
import { People } from "./people.js";
import type { Stage } from "./stage.js";
import { Bank } from "./world/bank.js";
import { drawErrands } from "./world/blueprint.js";
import { Gateway } from "./world/gateway.js";
import { Records } from "./world/records.js";

const RECOVER_EVERY_MS = 500;

/** Two nodes on one database, with the bank that they write to and the people who use them. */
export class Cluster {
  readonly records: Records;
  readonly gateway: Gateway;
  readonly oracle: WriteOracle;
  private readonly nodes: readonly Node[];
  private readonly bank: Bank;
  private readonly people: readonly People[];
  private readonly mishaps: Mishaps;
  private readonly totals: TotalOracle | undefined;
  private readonly pauses: PauseWatch;
  private readonly admin: Admin;
  private willRecover = false;
  private isHearing = false;

  constructor(
    private readonly stage: Stage,
    database: Database,
  ) {
    const { blueprint, random } = stage;
    const records = new Records(stage);
    this.records = records;
    this.nodes = ["A", "B"].map((name) => new Node(name, stage, database, (...heard) => this.hear(...heard)));
    this.oracle = new WriteOracle(blueprint, records);
    this.bank = new Bank(stage, records, (request, effect) => {
      this.oracle.judge(this.peopleOf(request.ticket).history, request, effect);
      this.totals?.checkCounted(effect);
    });
    this.totals = blueprint.total && new TotalOracle(stage, blueprint.total, database, records);
    this.pauses = new PauseWatch(stage.note);
    this.admin = new Admin(stage, this.nodes, this.pauses, () => this.recoverSoon());
    this.people = drawErrands(blueprint, random).map(
      (errand) => new People(stage, this.nodes, this.bank, new History(errand)),
    );
    this.mishaps = new Mishaps(stage, this.nodes, records, this.admin, () => this.recoverSoon());
    this.gateway = new Gateway(stage, this.bank, (write) => {
      if (write === undefined) this.mishaps.tempt(random.pick(this.people), "read");
      else this.mishaps.tempt(this.peopleOf(write.ticket), "write");
    });
  }

  get histories(): History[] {
    return this.people.map(({ history }) => history);
  }

  /** Every run has ended, and the bank has nothing more to apply. */
  get isDone(): boolean {
    return this.bank.underWay.size === 0 && this.histories.every(({ status }) => status && hasEnded(status));
  }

  start(): void {
    for (const node of this.nodes) node.boot();
    this.mishaps.begin();
    for (const people of this.people) this.stage.time.after(people.history.errand.startsAt, () => people.start());
  }

  /** The last look, once every run has ended. What it finds is thrown by a task that is due at once. */
  closeBooks(): void {
    if (this.totals === undefined) return;
    this.totals.checkAgainst(this.bank);
    for (const node of this.nodes) node.call((rumo) => this.checkFigures(rumo));
  }

  private peopleOf(ticket: string): People {
    return this.people.find(({ history }) => history.errand.ticket === ticket) as People;
  }

  private hear(event: RunEvent, runId: string, node: Node): void {
    const { time, note } = this.stage;
    const people =
      event.type === "RUN_CREATED"
        ? this.peopleOf(event.principal.user)
        : (this.people.find(({ history }) => history.runId === runId) as People);
    const { history } = people;
    if ((history.runId ?? runId) !== runId) time.after(0, () => ensure(false, "repeated", "one key started two runs"));
    history.runId = runId;
    history.hear(event, time.now, node);
    note(event.type, [node.name, history.errand.ticket, gistOf(event)]);
    this.judge(history, event, node);
    this.recoverSoon();
    if (event.type === "RUN_WAITING" || event.type === "PLAN_STEP_DEFERRED") this.mishaps.tempt(people, "wait");
    people.attend();
  }

  /** A node announces a commit's events in one go, so the microtask that follows has them all. */
  private judge(history: History, event: RunEvent, node: Node): void {
    const { totals, pauses } = this;
    if (totals !== undefined) totals.books.clockErrorMs = this.mishaps.clockErrorMs;
    pauses.follow(history.errand.ticket, event);
    this.aside(() => totals?.follow(history, event));
    if (this.isHearing) return;
    this.isHearing = true;
    queueMicrotask(() => {
      this.isHearing = false;
      this.aside(() => {
        pauses.judgeIntents();
        totals?.judgeIntents(Date.now());
      });
      if (totals !== undefined && this.stage.random.chance(0.3)) node.call((rumo) => this.checkFigures(rumo));
    });
  }

  /** Rumo would swallow what was thrown here, so it is left to a task of its own. */
  private aside(check: () => void): void {
    try {
      check();
    } catch (error) {
      this.stage.time.after(0, () => Promise.reject(error));
    }
  }

  private async checkFigures(rumo: Rumo): Promise<void> {
    const [report] = (await rumo.totals()).totals;
    const fault = report && this.totals?.faultIn(report, Date.now());
    this.aside(() => ensure(fault === undefined, "figure", fault ?? ""));
  }

  /** As a service does. It rests while it would find nothing, so that a long wait costs no time. */
  private recoverSoon(): void {
    if (this.willRecover) return;
    this.willRecover = true;
    const { random, time } = this.stage;
    time.after(random.between(1, RECOVER_EVERY_MS), () => {
      this.willRecover = false;
      const nodes = this.nodes.filter((node) => node.isUp);
      const statuses = this.histories.map(({ status }) => status);
      const isPaused = statuses.includes("PAUSED");
      if (nodes.length === 0 || !(isPaused || statuses.includes("RUNNING"))) return;
      random.pick(nodes).call((rumo) => rumo.recover());
      if (statuses.includes("RUNNING") || !this.admin.isBusy) this.recoverSoon();
    });
  }
}

const GIST = ["stepId", "item", "status", "class", "inDoubt", "by", "reason", "next", "decision", "confirmations"];

/** Without its digests and ids, which are keyed by real random numbers. */
function gistOf(event: RunEvent): object {
  const hasPlainReason = event.type.startsWith("PLAN_") || event.type === "CONFIRMATION_VOIDED";
  const entries = Object.entries(event).filter(([key]) => GIST.includes(key) && (key !== "reason" || hasPlainReason));
  return { ...Object.fromEntries(entries), ...("error" in event && { code: event.error.code }) };
}
