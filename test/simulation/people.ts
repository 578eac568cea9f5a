import type { Principal } from "../../src/model/principal.js";
import { type Confirmation, type ReviewDecision, type Run, TRIGGERS } from "../../src/model/run.js";
import type { Action, Signal } from "../../src/runtime/actions/action.js";
import type { Consent } from "./oracles/consent.js";
import type { Stage } from "./stage.js";
import { ensure } from "./violation.js";
import { type Directory, REQUESTER } from "./world/directory.js";
import type { Service } from "./world/service.js";

/** The retries that a reviewer grants one run before they abandon what is left. */
const PATIENCE = 5;

export interface Desk {
  readonly directory: Directory;
  readonly service: Service;
  readonly consent: Consent;
  /** Returns the code with which the action was refused, if it was. */
  submit(action: Action): string | undefined;
}

/** Everyone who acts on the run. They see it only as users do. */
export class People {
  private readonly stage: Stage;
  private readonly desk: Desk;
  private readonly seen: Confirmation[] = [];
  private retries = 0;

  constructor(stage: Stage, desk: Desk) {
    this.stage = stage;
    this.desk = desk;
  }

  /** Gives a waiting run what it waits for. */
  attend(run: Run): void {
    const { confirmation, questions, reviews } = run;
    if (run.status === "AWAITING_CONFIRMATION") {
      ensure(confirmation !== undefined, "settles", "the run awaits a confirmation, and shows none");
      this.confirm(confirmation);
    } else if (run.status === "WAITING_HUMAN") {
      ensure(questions !== undefined, "settles", "the run awaits an answer, and shows no question");
      const step = this.stage.random.pick(questions).stepId;
      this.insist({ type: "answer", by: this.person(REQUESTER), step, answer: `note ${this.stage.clock.now}` });
    } else {
      ensure(reviews !== undefined, "settles", "the run awaits a review, and shows none");
      this.review(run, this.stage.random.pick(reviews));
    }
  }

  /** Something that nobody asked for, at any moment. */
  interfere(): void {
    const { random } = this.stage;
    const kind = random.pick(["cancel", "signal", "signal", "correct", "revoke", "approve"] as const);
    const by = this.person(REQUESTER);
    if (kind === "cancel") this.desk.submit({ type: "cancel", by });
    if (kind === "signal") this.desk.submit(this.signal(by));
    if (kind === "approve" && this.seen.length > 0) this.approve(random.pick(this.seen), this.anyone());
    if (kind === "correct") {
      const input = random.chance(0.5) ? { memo: `memo ${this.stage.clock.now}` } : { id: "b" };
      this.desk.submit({ type: "signal", trigger: "USER_CORRECTION", by, input });
    }
    if (kind === "revoke") {
      const subject = random.pick([REQUESTER, "supervisor", "auditor", "both"]);
      const revoke = [random.pick(this.person(subject).roles) ?? "clerk"];
      this.desk.directory.revokeRoles(subject, revoke);
      this.desk.submit({ type: "signal", trigger: "AUTHORITY_CHANGED", by, subject, revoke });
    }
  }

  private signal(by: Principal): Signal {
    const { random, blueprint } = this.stage;
    const capability = random.pick(["record.get", "quote.get", ...blueprint.writes.map((write) => write.id)]);
    const about = random.pick([{}, { capability }, { resource: "thing/a" }, { facts: ["quote"] }]);
    return { type: "signal", by, trigger: random.pick(TRIGGERS), ...about };
  }

  private confirm(confirmation: Confirmation): void {
    const { random, faults } = this.stage;
    this.seen.push(confirmation);
    if (!faults.strikes("approval")) {
      const refusal = this.approve(confirmation, this.approverOf(confirmation));
      ensure(refusal === undefined || refusal === "CONFIRMATION_EXPIRED", "settles", `a due approval got ${refusal}`);
      return;
    }
    const fault = random.pick(["wrong", "wrong", "stale", "race", "agent", "reject"] as const);
    this.stage.note(`approval ${fault}`);
    if (fault === "wrong") this.approve(confirmation, this.anyone());
    if (fault === "stale") this.approve(random.pick(this.seen), this.approverOf(confirmation));
    if (fault === "agent") this.approve(confirmation, { ...this.person("both"), agent: true });
    if (fault === "reject") this.desk.submit({ type: "reject", by: this.anyone() });
    if (fault === "race") {
      const by = this.approverOf(confirmation);
      this.approve(confirmation, by);
      // The loser of a race is tried again, when the run may be under way or at its next confirmation.
      const loser = random.chance(0.5) ? by : this.anyone();
      this.stage.clock.after(random.between(0, 300), () => void this.approve(confirmation, this.person(loser.user)));
    }
  }

  private approve(confirmation: Confirmation, by: Principal): string | undefined {
    this.desk.consent.approved(confirmation, by, this.stage.clock.now);
    return this.desk.submit({ type: "approve", by, fingerprint: confirmation.fingerprint });
  }

  private approverOf({ roles, approvals }: Confirmation): Principal {
    const { directory } = this.desk;
    if (roles.length === 0) return this.person(directory.rolesOf(REQUESTER) ? REQUESTER : "reviewer");
    const open = roles.filter(
      (role) => !approvals.some((given) => given.roles.length === 1 && given.roles[0] === role),
    );
    const fit = directory.users.filter((user) => {
      const approved = approvals.some((given) => given.user === user);
      return user !== REQUESTER && !approved && open.some((role) => directory.rolesOf(user)?.includes(role));
    });
    return this.person(this.stage.random.pick(fit));
  }

  /** A reviewer never lies: they wait until no request is on its way, and then look at the service. */
  private review(run: Run, { stepId: step, item }: NonNullable<Run["reviews"]>[number]): void {
    const { service } = this.desk;
    service.settle();
    const inDoubt = run.writes.some((write) => write.stepId === step && write.outcome === "inDoubt");
    const effect = inDoubt ? service.effectOf(step ?? "") : undefined;
    let decision: ReviewDecision = effect === undefined ? "retry" : "applied";
    if (this.stage.random.chance(0.1) || (decision === "retry" && this.retries++ >= PATIENCE)) decision = "abandon";
    this.stage.note(`settled ${decision}`);
    const by = this.person("reviewer");
    const alone = run.reviews?.length === 1 || step !== undefined;
    // With no step, a review can be named only by its item, which may have others.
    if (!alone) decision = "abandon";
    this.insist({ type: "settle", by, decision, reason: "I looked.", step, item, all: !alone, result: effect?.result });
  }

  private insist(action: Action): void {
    const refusal = this.desk.submit(action);
    ensure(refusal === undefined, "settles", `the run refuses the ${action.type} that it waits for: ${refusal}`);
  }

  private anyone(): Principal {
    return this.person(this.stage.random.pick(this.desk.directory.users));
  }

  private person(user: string): Principal {
    return this.desk.directory.person(user);
  }
}
