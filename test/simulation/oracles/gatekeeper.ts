import type { Call, CallItem } from "../../../src/model/call.js";
import type { RunEvent } from "../../../src/model/events.js";
import type { Stage } from "../stage.js";
import { TOTAL_APPROVER } from "../total-rule.js";
import { ensure } from "../violation.js";
import type { Edition, WriteDesign } from "../world/blueprint.js";
import { type Directory, REQUESTER } from "../world/directory.js";
import type { Things } from "../world/things.js";
import type { Consent } from "./consent.js";
import type { History } from "./history.js";

/** What the owner has been told, and so must respect. */
export interface Knowledge {
  edition: Edition;
  directory: Directory;
  sessionStartedAt: number;
  /** The run was cancelled, or its writes were rejected. */
  cancelled: boolean;
  /** The inputs that have been corrected. */
  inputs: Readonly<Record<string, unknown>>;
  locks: ReadonlySet<string>;
  /** The steps for which a total calls for a person. */
  needApproval: ReadonlySet<string>;
}

/** Stands at the service's door, and judges each write as it is really sent. */
export class Gatekeeper {
  private readonly intentAt = new Map<string, number>();
  /** Whether each write's capability was the revised one when it was last sent. One that was refused starts afresh. */
  private readonly sentRevised = new Map<object, boolean>();

  constructor(
    private readonly stage: Stage,
    private readonly things: Things,
    private readonly history: History,
    private readonly consent: Consent,
  ) {}

  follow(event: RunEvent): void {
    if (event.type === "PLAN_STEP_STARTED") this.intentAt.set(event.stepId, event.at);
  }

  check(call: Call, known: Knowledge): void {
    for (const item of call.items) {
      const { stepId } = item;
      const past = this.history.writes.get(stepId);
      ensure(past?.inFlight === true, "lost", `${stepId} is sent with no intent on disk`);
      const { design } = past;
      this.checkAuthority(design, item, call.items.length, known);
      ensure(
        !known.cancelled || design.kind === "undo",
        "unauthorised",
        `${stepId} is sent after a cancel or a rejection`,
      );
      ensure(!design.locks || known.locks.has(`thing/${item.facts.id}`), "isolation", `${stepId} holds no lock`);
      const revised = known.edition.revised === design.id;
      const sameWay = past.outcome !== "doubt" || (this.sentRevised.get(past) ?? revised) === revised;
      ensure(sameWay, "repeated", `${stepId} is in doubt, and is sent again through a changed capability`);
      this.sentRevised.set(past, revised);
      const outdated = Object.keys(known.inputs).find(
        (name) => (item.input[name] ?? known.inputs[name]) !== known.inputs[name],
      );
      ensure(design.kind === "undo" || !outdated, "unauthorised", `${stepId} is sent with the uncorrected ${outdated}`);
      // A write in doubt may itself have changed what its guard reads.
      if (past.outcome !== "doubt" && design.guard !== undefined) this.checkGuard(design, item, known);
      if (past.outcome !== "doubt" && design.kind !== "undo") this.checkAmounts(item, known);
    }
  }

  private checkAuthority(design: WriteDesign, item: CallItem, records: number, known: Knowledge): void {
    const { directory, edition } = known;
    const { stepId } = item;
    const roles = directory.rolesOf(REQUESTER);
    ensure(roles !== undefined, "unauthorised", `${stepId} is sent for a revoked requester`);
    const amount = design.takes.includes("quote") ? Number(item.facts.quote) : undefined;
    const irreversible = design.effect === "irreversible";
    const ruling = edition.policy.rule({ capabilityId: design.id, irreversible, roles, amount, records });
    ensure(ruling !== "denied", "unauthorised", `the policy "${edition.policy.name}" denies ${stepId}`);
    const asked = new Set([...ruling, ...(known.needApproval.has(stepId) ? [TOTAL_APPROVER] : [])]);
    if (asked.size === 0) return;

    const needed = [...asked].filter((role) => role !== "");
    const undoes = this.history.undoneBy(stepId)?.stepId;
    const at = this.intentAt.get(stepId) ?? 0;
    const covered = this.consent.covers({ design, item, undoes, roles: needed, directory, edition, at });
    ensure(covered, "unconfirmed", `nobody who may has confirmed ${stepId} with ${JSON.stringify(item.input)}`);
    this.stage.note(`confirmed by ${needed.length} roles`);
  }

  /** An amount in a summary or a context is the one that held when the last wait ended, unless evidence may serve. */
  private checkAmounts({ stepId, facts }: CallItem, { sessionStartedAt }: Knowledge): void {
    const { amount, amountChangedAt } = this.things.get(String(facts.id));
    const { recordMaxAgeMs, quoteIsEvidence } = this.stage.blueprint;
    if (amountChangedAt >= sessionStartedAt) return;
    for (const sent of [facts.listed, recordMaxAgeMs === undefined && !quoteIsEvidence ? facts.quote : undefined]) {
      ensure((sent ?? amount) === amount, "unconfirmed", `${stepId} is sent for ${sent}, and the amount is ${amount}`);
    }
  }

  /** A change is missed without blame only by a value within its maxAgeMs, or during a session with no lock. */
  private checkGuard(design: WriteDesign, { stepId, facts }: CallItem, { sessionStartedAt }: Knowledge): void {
    const { state, stateChangedAt } = this.things.get(String(facts.id));
    const { recordMaxAgeMs = 0 } = this.stage.blueprint;
    const excused = !design.locks && stateChangedAt >= sessionStartedAt - recordMaxAgeMs;
    ensure(state === "open" || excused, "guard", `${stepId} is sent though ${facts.id} is ${state}`);
  }
}
