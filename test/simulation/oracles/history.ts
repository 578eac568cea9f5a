import type { RunEvent } from "../../../src/model/events.js";
import { ensure } from "../violation.js";
import type { WriteDesign } from "../world/blueprint.js";
import type { Service } from "../world/service.js";

const MOST_BRANCHES = 80;
const MOST_SESSIONS = 120;

export interface PastWrite {
  stepId: string;
  design: WriteDesign;
  /** `""` for the run's own goal. */
  item: string;
  inFlight: boolean;
  outcome: "nothing" | "doubt" | "applied";
  /** Positions of the intent that began its latest try, and of the first sign that this try had worked. */
  startedAt: number;
  appliedAt: number | undefined;
  undone: boolean;
}

/** Follows the saved events, with no code of the machine's, and judges the order in which writes start. */
export class History {
  readonly writes = new Map<string, PastWrite>();
  /** A reviewer abandoned some of the run, or its requester lost the authority to undo it. */
  wasLeftAsItIs = false;
  private readonly service: Service;
  private readonly undoes = new Map<string, string>();
  private position = 0;
  private branches = 0;
  private sessions = 0;

  constructor(service: Service) {
    this.service = service;
  }

  /** The write that this compensation undoes. */
  undoneBy(stepId: string): PastWrite | undefined {
    return this.writes.get(this.undoes.get(stepId) ?? "");
  }

  follow(event: RunEvent): void {
    this.position++;
    if (event.type === "COMPENSATION_PLANNED") this.undoes.set(event.stepId, event.compensates);
    if (event.type === "REVIEW_SETTLED" && event.decision === "abandon") this.wasLeftAsItIs = true;
    if (event.type === "AUTHORITY_CHANGED" && event.revoked) this.wasLeftAsItIs = true;
    if (event.type === "PLAN_STEP_STARTED") this.start(event);
    if (event.type === "RUN_RESUMED") {
      ensure(++this.sessions < MOST_SESSIONS, "settles", "the run keeps waiting");
      for (const write of this.writes.values()) if (write.inFlight) this.end(write, "doubt");
    }
    if (event.type === "REVIEW_REQUESTED") ensure(event.error.code !== "RUN_STUCK", "settles", "the run is stuck");
    if (event.type === "BRANCH_TAKEN") ensure(++this.branches < MOST_BRANCHES, "settles", "the run keeps branching");

    const { stepId } = event.type === "REVIEW_REQUESTED" ? event.error : (event as { stepId?: string });
    const write = this.writes.get(stepId ?? "");
    if (write !== undefined) this.followWrite(write, event);
  }

  private followWrite(write: PastWrite, event: RunEvent): void {
    if (event.type === "PLAN_STEP_COMPLETED" || event.type === "PLAN_STEP_SKIPPED") {
      this.end(write, event.type === "PLAN_STEP_COMPLETED" ? "applied" : write.outcome);
    } else if (event.type === "PLAN_STEP_INTERRUPTED") {
      this.end(write, write.outcome);
    } else if (event.type === "PLAN_STEP_FAILED") {
      const errored = event.delivery === "errored" && write.design.effect !== "transactional";
      this.end(write, errored || event.delivery === "unknown" ? "doubt" : write.outcome);
    } else if (event.type === "REVIEW_REQUESTED" && event.error.code === "VERIFICATION_FAILED") {
      this.end(write, "doubt");
    } else if (event.type === "REVIEW_SETTLED" && event.decision === "retry" && write.outcome === "doubt") {
      this.end(write, "nothing");
      write.appliedAt = undefined;
    }
  }

  private end(write: PastWrite, outcome: PastWrite["outcome"]): void {
    write.inFlight = false;
    write.outcome = outcome;
    if (outcome === "applied") write.appliedAt ??= this.position;
    const undone = this.undoneBy(write.stepId);
    if (undone !== undefined) undone.undone = outcome === "applied";
  }

  private start({ stepId, capabilityId }: RunEvent<"PLAN_STEP_STARTED">): void {
    const design = this.service.designOf(capabilityId);
    if (design === undefined) return;
    const earlier = this.writes.get(stepId);
    if (earlier?.outcome === "doubt") {
      ensure(design.idempotent, "repeated", `${stepId} starts again while in doubt, and is not idempotent`);
      earlier.inFlight = true;
      return;
    }
    const item = /^i\d+\./.exec(stepId)?.[0] ?? "";
    const siblings = [...this.writes.values()].filter((other) => other.item === item);
    const doubt = siblings.find((other) => other.outcome === "doubt");
    ensure(doubt === undefined, "doubt", `${stepId} starts while ${doubt?.stepId} is in doubt`);
    if (design.kind === "undo") this.checkUndo(stepId, siblings);
    const fresh = { inFlight: true, outcome: "nothing", appliedAt: undefined, undone: false } as const;
    this.writes.set(stepId, { stepId, design, item, startedAt: this.position, ...fresh });
  }

  private checkUndo(stepId: string, siblings: readonly PastWrite[]): void {
    const { appliedAt, item } = this.undoneBy(stepId) ?? {};
    ensure(appliedAt !== undefined, "compensation", `${stepId} undoes a write that is not known to be applied`);
    ensure(!siblings.some((other) => other.inFlight), "compensation", `${stepId} starts beside another write`);
    // Items stand on what the run wrote before it found them.
    for (const later of item === "" ? this.writes.values() : siblings) {
      if (later.startedAt < appliedAt || later.outcome === "nothing" || later.design.kind === "undo") continue;
      ensure(later.design.effect !== "irreversible", "compensation", `${stepId} crosses irreversible ${later.stepId}`);
      ensure(!later.design.compensated || later.undone, "compensation", `${stepId} comes before ${later.stepId}'s`);
    }
  }
}
