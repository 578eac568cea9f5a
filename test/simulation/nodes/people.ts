import { type Confirmation, hasEnded, type Run } from "../../../src/model/run.js";
import type { Rumo } from "../../../src/rumo.js";
import type { Answer, Node } from "./machine/node.js";
import { workOf } from "./oracles/endings.js";
import type { History } from "./oracles/history.js";
import type { Stage } from "./stage.js";
import { type Bank, DAY_MS, isSameWork } from "./world/bank.js";

const REVIEWER = { user: "reviewer", roles: ["reviewer"] };
const STORED = { until: "stored" } as const;
/** A reviewer who has been asked this often about the same thing gives it up. */
const MOST_RETRIES = 3;

type Operation = (rumo: Rumo) => Promise<Run>;
type Review = NonNullable<Run["reviews"]>[number];

/** The requester, approvers and reviewer of one run. Each request of theirs reaches whichever node it may. */
export class People {
  private attending = false;
  private readonly retries = new Map<string, number>();

  constructor(
    private readonly stage: Stage,
    private readonly nodes: readonly Node[],
    private readonly bank: Bank,
    readonly history: History,
  ) {}

  /** Asks until there is a run. The key makes that safe. */
  start(): void {
    const { random, time } = this.stage;
    const { ticket, goal, orderIds } = this.history.errand;
    const input = goal === "pay" ? { ticket, orderId: orderIds[0] } : { ticket, orderIds };
    const until = random.pick(["stored", "idle", "settled"] as const);
    this.send(
      (rumo) => rumo.run(goal, { input, user: ticket, key: ticket, until }),
      () => {
        if (this.history.runId === undefined) time.after(this.pauseMs(), () => this.start());
      },
    );
  }

  cancel(): void {
    const { history, stage } = this;
    const { runId, status, errand } = history;
    if (runId === undefined || status === undefined || hasEnded(status)) return;
    history.askedToStop = true;
    stage.note("cancel", errand.ticket);
    this.send(
      (rumo) => rumo.cancel(runId, { user: errand.ticket, ...STORED }),
      (answer) => {
        if (answer.is !== "accepted") return;
        // A run that a rejection has ended already is only shown.
        if (answer.value.status === "CANCELLED" && history.wasRejected && !history.cancelIsOnRecord) return;
        stage.note("cancel accepted", errand.ticket);
        history.cancelAcceptedAt ??= stage.time.now;
      },
    );
  }

  /** Looks at the run for as long as it waits for someone. */
  attend(): void {
    const { runId, status } = this.history;
    if (this.attending || runId === undefined || status === undefined || hasEnded(status)) return;
    if (status === "RUNNING" || status === "PAUSED") return;
    this.attending = true;
    const done = (): void => {
      this.attending = false;
      this.attend();
    };
    const look = (): void =>
      this.send(
        (rumo) => rumo.show(runId),
        (answer) => (answer.is === "accepted" ? this.respond(answer.value, done) : done()),
      );
    this.stage.time.after(this.pauseMs(), look);
  }

  private respond(run: Run, done: () => void): void {
    const { faults, random, time, note } = this.stage;
    const operation = this.operationFor(run);
    if (operation === undefined) {
      done();
      return;
    }
    const isLate = faults.strikes("person", 0.15);
    if (isLate) note("a day passes");
    time.after(isLate ? DAY_MS * 1.1 : random.between(0, 100), () => this.send(operation, done));
    if (!faults.strikes("person")) return;
    note("request sent twice");
    time.after(random.between(0, random.pick([100, 3000])), () => this.send(operation));
  }

  private operationFor(run: Run): Operation | undefined {
    const { runId, status, confirmation, questions = [], reviews = [] } = run;
    const [question] = questions;
    if (status === "AWAITING_CONFIRMATION" && confirmation !== undefined) return this.confirm(runId, confirmation);
    if (reviews.length > 0) return this.settle(run, this.stage.random.pick(reviews));
    if (question === undefined) return undefined;
    return (rumo) => rumo.answer(runId, { user: run.user, answer: true, step: question.stepId, ...STORED });
  }

  private confirm(runId: string, shown: Confirmation): Operation {
    const { history } = this;
    const { faults, random, note } = this.stage;
    const { fingerprint, roles, approvals, writes } = shown;
    const { ticket } = history.errand;
    note(`shown ${roles.length} roles`, [ticket, roles, writes.map((write) => write.summary ?? write.capabilityId)]);
    if (faults.strikes("person", 0.2)) {
      history.askedToStop = true;
      return (rumo) => rumo.reject(runId, { user: ticket, fingerprint, ...STORED });
    }
    const open = roles.filter((role) => !approvals.some(({ user }) => user === role));
    const role = random.pick(open);
    const right = open.length === 0 ? { user: ticket, roles: [] } : { user: role, roles: [role] };
    const wrong = random.pick([
      { user: ticket, roles },
      { user: "intern", roles: [] },
    ]);
    const approver = faults.strikes("person", 0.5) ? wrong : right;
    return (rumo) => {
      note("approve", [ticket, approver.user]);
      history.noteApproval(shown, approver);
      return rumo.approve(runId, { ...approver, fingerprint, ...STORED });
    };
  }

  /** The reviewer asks the bank, once it has finished with the write, and tells the truth. */
  private settle(run: Run, review: Review): Operation | undefined {
    const { bank, history } = this;
    const { faults, note } = this.stage;
    const { stepId, item, code, fingerprint } = review;
    const step = run.steps.find(({ id, effect }) => id === stepId && effect !== "read");
    const work = step && workOf(history, step);
    if (work !== undefined && [...bank.underWay].some((write) => isSameWork(write, work))) return undefined;

    const subject = JSON.stringify([code, item]);
    const retries = this.retries.get(subject) ?? 0;
    this.retries.set(subject, retries + 1);
    const wasApplied = work !== undefined && step?.status !== "COMPLETED" && bank.effectOf(work) !== undefined;
    const givesUp = (!wasApplied && retries >= MOST_RETRIES) || faults.strikes("person", 0.3);
    const decision = givesUp ? "abandon" : wasApplied ? "applied" : "retry";
    history.abandoned ||= givesUp;
    history.askedToStop ||= givesUp;
    const named = { step: stepId, item, fingerprint };
    return (rumo) => {
      note(`settle ${decision}`, [history.errand.ticket, stepId, code]);
      return rumo.settle(run.runId, { ...REVIEWER, ...named, decision, reason: "The bank says so.", ...STORED });
    };
  }

  private send(operation: Operation, hear?: (answer: Answer<Run>) => void): void {
    this.stage.random.pick(this.nodes).call(operation, hear);
  }

  /** While every node is down, nobody tries often. */
  private pauseMs(): number {
    return this.nodes.some((node) => node.isUp) ? this.stage.random.between(20, 600) : this.stage.time.now;
  }
}
