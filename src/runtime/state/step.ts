import type { Effect } from "../../model/capability.js";
import type { ListedWrite, ValueRef } from "../../model/events.js";
import type { GrantTerms } from "../../model/grant.js";
import type { PlanStep } from "../../model/plan.js";
import type { RiskLevel } from "../../model/risk.js";
import type { StepStatus } from "../../model/run.js";
import { type Archive, Recorded } from "./recorded.js";
import { type FactInstance, NONE } from "./step-record.js";
import type { Track } from "./track.js";

export type { FactInstance, Receipt } from "./step-record.js";

/** Where a step gets one fact: from a step, from a fixed instance, or else from its track's inputs. */
export interface Source {
  name: string;
  fact: string;
  step?: Step | undefined;
  fixed?: FactInstance;
  path?: readonly string[] | undefined;
}

/** The approval of one listed write. */
export interface Approval {
  gate: number;
  write: ListedWrite;
  /** The confirmations that the approval met. */
  confirmations: readonly string[];
  risk: RiskLevel;
  /** When its approvers were asked. */
  askedAt: number;
  expiresAt: number;
  /** The write keeps its approved inputs when its facts are read again, until they are refuted. */
  frozen: boolean;
  /** The grant that gave it, if no person did. */
  grant?: GrantTerms | undefined;
}

/** A step's place in its track's graph. */
export class Links {
  sources: readonly Source[] = NONE;
  sameValues: readonly (readonly [Source, Source])[] | undefined;
  dependsOn: readonly Step[] = NONE;
  /** Steps that come first only to share a pool. */
  waitsFor: readonly Step[] = NONE;
  dependents: readonly Step[] = NONE;
  verifies: Step | undefined;
  verifier: Step | undefined;
}

export class Step extends Recorded {
  readonly id: string;
  readonly capabilityId: string;
  readonly effect: Effect;
  readonly track: Track;
  /** Absent for a compensation and its check, which no plan holds. */
  planned: PlanStep | undefined;

  status: StepStatus = "PENDING";
  private links: Links;
  /** Its links are those of the pattern that all items share, and name the pattern's steps. */
  private sharesLinks: boolean;
  /** How many of `dependsOn` and `waitsFor` are not done. */
  unmet = 0;
  /** Some write precedes it. */
  afterWrite = false;
  compensates: Step | undefined;
  compensation: Step | undefined;
  /** The reads that were last made for this write alone, at which count of waits, and the facts that they give it. */
  copies: { waits: number; steps: readonly Step[]; sources: readonly Source[] } | undefined;
  copyFor: Step | undefined;
  /** A read that it rests on has been about something else since its values were fixed. */
  hasOtherSubject = false;

  calls = 0;
  /** Those of its calls that a pause, a total or a grant's end stopped as they were being recorded. */
  withheld = 0;
  /** It has completed before, and runs again so that a write can rely on it. */
  reopened: "ifStale" | "always" | undefined;
  sleep: { until: number; reason: "retry" | "poll" | "hours" } | undefined;
  question: { text: ValueRef; role?: string | undefined; schema?: unknown; fingerprint: string } | undefined;

  /** It was sent, and nothing has shown yet whether it was applied. */
  doubt = false;
  /** It had yet to be sent in a backup, whose run was then abandoned. The store that was lost may have sent it. */
  unaccounted = false;
  /** It failed after part of it was applied. Its facts do not hold, and it is among the writes to undo. */
  partial = false;
  batchKey: string | undefined;
  approval: Approval | undefined;
  /** The grant of which it has taken a use, with the call that took it and the latest that went under it. */
  granted: { grantId: string; firstCall: number; latestCall: number } | undefined;

  constructor(id: string, capabilityId: string, effect: Effect, track: Track, pattern?: Step) {
    super();
    this.id = id;
    this.capabilityId = capabilityId;
    this.effect = effect;
    this.track = track;
    this.links = pattern?.links ?? new Links();
    this.sharesLinks = pattern !== undefined;
  }

  protected get archive(): Archive | undefined {
    return this.track.archive;
  }

  get sources(): readonly Source[] {
    return this.sharesLinks ? this.track.ownSources(this.links.sources) : this.links.sources;
  }

  get sameValues(): Links["sameValues"] {
    const pairs = this.links.sameValues;
    return this.sharesLinks ? pairs?.map((pair) => this.track.ownSources(pair) as [Source, Source]) : pairs;
  }

  get dependsOn(): readonly Step[] {
    return this.own(this.links.dependsOn);
  }

  get waitsFor(): readonly Step[] {
    return this.own(this.links.waitsFor);
  }

  get dependents(): readonly Step[] {
    return this.own(this.links.dependents);
  }

  get verifies(): Step | undefined {
    return this.sharesLinks ? this.track.ownStep(this.links.verifies) : this.links.verifies;
  }

  get verifier(): Step | undefined {
    return this.sharesLinks ? this.track.ownStep(this.links.verifier) : this.links.verifier;
  }

  /** Its links, to be changed. */
  relink(): Links {
    if (this.sharesLinks) {
      const { sources, sameValues, dependsOn, waitsFor, dependents, verifies, verifier } = this;
      this.links = Object.assign(new Links(), {
        sources,
        sameValues,
        dependsOn,
        waitsFor,
        dependents,
        verifies,
        verifier,
      });
      this.sharesLinks = false;
    }
    return this.links;
  }

  private own(steps: readonly Step[]): readonly Step[] {
    return this.sharesLinks && steps.length > 0 ? steps.map((step) => this.track.ownStep(step) as Step) : steps;
  }

  /** How often it may have been sent. */
  get sendings(): number {
    return this.calls - this.withheld;
  }

  get isWrite(): boolean {
    return this.effect !== "read";
  }

  /** A withdrawn read counts: whatever still waits on it is rewired by the replan that follows. */
  get isDone(): boolean {
    return this.status === "COMPLETED" || this.status === "SKIPPED" || this.status === "WITHDRAWN";
  }

  /** Its facts hold. */
  get holds(): boolean {
    return this.status === "COMPLETED" || this.status === "SKIPPED";
  }

  get isUnfinished(): boolean {
    const { status } = this;
    return status === "PENDING" || status === "RUNNING" || status === "WAITING" || status === "IN_DOUBT";
  }

  /** It checks a write that was, or may have been, applied. Nothing may drop it. */
  get isOwedCheck(): boolean {
    const write = this.verifies;
    return write !== undefined && (write.status === "COMPLETED" || write.status === "RUNNING" || write.doubt);
  }

  output(name: string): FactInstance | undefined {
    return this.outputs.find((output) => output.name === name);
  }
}
