import type { FactRefs, ListedWrite, RunEvent, ValueRef } from "../../model/events.js";
import { mentionOf } from "../../model/grant.js";
import type { Principal } from "../../model/principal.js";
import type { TimelineEntry } from "../../model/timeline.js";
import type { Shown } from "../confirmation/listing.js";
import type { RunState } from "../state/run-state.js";
import { isoTime, MASKED, type ValueReader, withoutAbsent } from "./values.js";

type Deed = Omit<TimelineEntry, "at">;

/** Who did what to a run, oldest first. `isSensitive` names the facts whose values are masked. */
export function viewTimeline(
  state: RunState,
  events: readonly RunEvent[],
  values: ValueReader,
  isSensitive: (fact: string) => boolean,
): TimelineEntry[] {
  const inputs = new Map<string, ValueRef | undefined>(state.created.inputs.map(([name, ref]) => [name, ref]));
  const questions = new Map<string, ValueRef>();
  let asked: readonly ListedWrite[] | undefined;
  let hasWaited = false;
  /** Who has just amended. Their approval of the amended writes follows without a wait. */
  let amender: string | undefined;
  /** The writes that someone has approved, and that are still to be done. */
  const approved = new Set<string>();

  const text = (ref: ValueRef | undefined): string | undefined => ref && values.text(ref);
  const factValue = (name: string, ref: ValueRef | undefined): unknown =>
    ref && (isSensitive(name) ? MASKED : values.value(ref));

  function confirmed(): Pick<Deed, "capabilityIds" | "writes" | "subject"> {
    const writes = asked ?? [];
    const only = writes.length === 1 && !values.erased ? writes[0] : undefined;
    return {
      capabilityIds: [...new Set(writes.map((write) => write.capabilityId))],
      writes: writes.length,
      subject: only && (values.value(only.shown) as Shown).summary,
    };
  }

  /** What a person gave a step is stored as its outputs, in the event that follows. */
  function aboutStep(stepId: string | undefined, next: RunEvent | undefined): Partial<Deed> {
    if (stepId === undefined) return {};
    const { capabilityId, track } = state.step(stepId);
    const given: FactRefs =
      next?.type === "PLAN_STEP_COMPLETED" && next.stepId === stepId ? next.outputs.filter(([, ref]) => ref) : [];
    const sensitive = given.map(([name]) => name).filter(isSensitive);
    const answer = given.length === 0 ? undefined : values.facts(given, sensitive);
    return { capabilityIds: [capabilityId], item: track.item, answer };
  }

  function correction(corrected: FactRefs): Deed["changes"] {
    return corrected.map(([path, ref]) => {
      const from = factValue(path, inputs.get(path));
      inputs.set(path, ref);
      return withoutAbsent({ path, from, to: factValue(path, ref) });
    });
  }

  function amendment({ changes, inputs: amended }: RunEvent<"INPUT_AMENDED">): Deed["changes"] {
    for (const [name, ref] of amended) inputs.set(name, ref);
    return changes.map(({ field, from, to }) => ({
      path: field.join("."),
      from: factValue(field[0], from),
      to: factValue(field[0], to),
    }));
  }

  function approval({ by, note, grant, gives }: RunEvent<"CONFIRMATION_APPROVED">): Partial<Deed> {
    for (const { stepId } of asked ?? []) approved.add(stepId);
    if (grant !== undefined) return { grant: mentionOf(grant) };
    // Its note is on the amendment.
    if (by.user === amender) return {};
    return { note: text(note), inAdvance: !hasWaited || undefined, gives: gives && mentionOf(gives) };
  }

  function deedOf(event: RunEvent, next: RunEvent | undefined): Deed | undefined {
    const by = "by" in event && typeof event.by === "object" ? personOf(event.by) : undefined;
    switch (event.type) {
      case "RUN_CREATED":
        return { action: "requested", by: personOf(event.principal) };
      case "CONFIRMATION_REQUESTED":
        asked = event.from && asked ? asked.concat(event.writes) : event.writes;
        hasWaited = false;
        return undefined;
      case "RUN_WAITING":
        hasWaited = true;
        amender = undefined;
        return undefined;
      case "CONFIRMATION_APPROVED":
        return { action: "approved", by, ...confirmed(), ...approval(event) };
      case "INPUT_AMENDED":
        amender = event.by.user;
        return { action: "amended", by, note: text(event.note), changes: amendment(event) };
      case "CONFIRMATION_REJECTED":
        return { action: "rejected", by, ...confirmed(), note: text(event.reason) };
      case "CONFIRMATION_VOIDED":
        if (approved.size === 0) return undefined;
        approved.clear();
        return { action: "voided", note: event.reason };
      case "PLAN_STEP_COMPLETED":
      case "PLAN_STEP_SKIPPED":
        approved.delete(event.stepId);
        return undefined;
      case "QUESTION_ASKED":
        questions.set(event.stepId, event.question);
        return undefined;
      case "QUESTION_ANSWERED":
        return { action: "answered", by, subject: text(questions.get(event.stepId)), ...aboutStep(event.stepId, next) };
      case "SIGNAL_RECEIVED": {
        const { trigger, capabilityId, reason } = event;
        const note = text(reason);
        if (next?.type === "INPUT_CORRECTED")
          return { action: "corrected", by, note, changes: correction(next.inputs) };
        return { action: "signalled", by, trigger, capabilityIds: capabilityId ? [capabilityId] : undefined, note };
      }
      case "REVIEW_SETTLED": {
        const { decision, reason, stepId, item } = event;
        return { action: "settled", by, decision, note: text(reason), item, ...aboutStep(stepId, next) };
      }
      case "CANCEL_REQUESTED":
        return { action: "cancelled", by, note: text(event.reason) };
      default:
        return undefined;
    }
  }

  return events.flatMap((event, index) => {
    const deed = deedOf(event, events[index + 1]);
    return deed === undefined ? [] : [withoutAbsent({ at: isoTime(event.at), ...deed })];
  });
}

function personOf({ user, roles, via, agent }: Principal): TimelineEntry["by"] {
  return withoutAbsent({ user, roles, via, agent: agent || undefined });
}
