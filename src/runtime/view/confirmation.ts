import type { ListedWrite, ValueRef } from "../../model/events.js";
import { setOwn } from "../../model/facts.js";
import type { Confirmation, ConfirmationWrite } from "../../model/run.js";
import type { Correction } from "../../model/tool-call.js";
import type { TotalUse } from "../../model/total.js";
import { rolesAmong, rolesOpen } from "../confirmation/approvers.js";
import type { Grounds } from "../confirmation/grounds.js";
import type { Shown, ShownInput } from "../confirmation/listing.js";
import { whyNotGrantable } from "../grants/give.js";
import { eachBySlice, type Sliced } from "../items/slices.js";
import { reach, readsFeeding } from "../state/graph.js";
import type { ConfirmationState, RunState } from "../state/run-state.js";
import { viewAmendable } from "./amendments.js";
import { viewUse } from "./totals.js";
import { isoTime, MASKED, type ValueReader, withoutAbsent } from "./values.js";

const MOST_EVIDENCE = 20;

export function* viewConfirmation(
  state: RunState,
  { request, approvals }: ConfirmationState,
  values: ValueReader,
): Sliced<Confirmation> {
  const writes: ConfirmationWrite[] = [];
  const confirmation = withoutAbsent({
    fingerprint: request.fingerprint,
    gate: request.gate,
    writes,
    later: request.later,
    roles: rolesAmong(request.confirmations),
    openRoles: rolesOpen(
      rolesAmong(request.confirmations),
      approvals.map(({ by }) => by),
    ),
    grantable: whyNotGrantable(state, request) === undefined || undefined,
    approvals: approvals.map(({ by, at, note }) =>
      withoutAbsent({ user: by.user, roles: by.roles, at: isoTime(at), note: note && values.text(note) }),
    ),
    amendable: request.amendable && viewAmendable(state, request.amendable, values),
    risk: request.risk,
    blastRadius: request.blastRadius,
    expiresAt: isoTime(request.expiresAt),
    changes: request.changes === undefined ? undefined : (values.value(request.changes) as string[]),
    afterUntrusted: state.created.afterUntrusted,
    corrects: correctionsOf(state, values)?.map(({ runId, error }) => ({ runId, error })),
  });
  // The writes of a list mostly share their grounds, and so do their views.
  const grounds = new Map<ValueRef | undefined, Grounds | undefined>([[undefined, undefined]]);
  yield* eachBySlice(request.writes, (write) => {
    if (!grounds.has(write.grounds)) grounds.set(write.grounds, values.value(write.grounds ?? "") as Grounds);
    writes.push(viewWrite(state, write, grounds.get(write.grounds), values));
  });
  return confirmation;
}

function viewWrite(
  state: RunState,
  write: ListedWrite,
  grounds: Grounds | undefined,
  values: ValueReader,
): ConfirmationWrite {
  const step = state.step(write.stepId);
  const unlessEmpty = <Entry>(list?: readonly Entry[]): readonly Entry[] | undefined =>
    list?.length ? list : undefined;

  let room = MOST_EVIDENCE;
  const reads = reach(readsFeeding(step), (read) => (room-- > 0 ? readsFeeding(read) : []));
  const dryRun = step.dryRun?.key === write.key ? step.dryRun : undefined;
  return withoutAbsent({
    stepId: write.stepId,
    capabilityId: write.capabilityId,
    effect: write.effect,
    risk: write.risk,
    ...viewShown(write.shown, values),
    compensation: write.compensation,
    item: step.track.item,
    untrusted: write.untrusted,
    untrustedFrom: unlessEmpty(grounds?.untrustedFrom),
    askedBy: unlessEmpty(grounds?.askedBy),
    guards: unlessEmpty(grounds?.guards),
    totals: write.totals === undefined ? undefined : (values.value(write.totals) as TotalUse[]).map(viewUse),
    evidence: [...reads]
      .filter((read) => read.status === "COMPLETED")
      .map((read) => ({ stepId: read.id, capabilityId: read.capabilityId, readAt: isoTime(read.observedAt) })),
    dryRun: dryRun && { ok: dryRun.ok, result: values.value(dryRun.result) },
  });
}

export function viewShown(
  ref: ValueRef,
  values: ValueReader,
): Pick<ConfirmationWrite, "summary" | "resources" | "input"> {
  const shown = values.value(ref) as Shown;
  const input: Record<string, unknown> = {};
  for (const [name, entry] of shown.input) setOwn(input, name, viewInput(entry, values));
  return { summary: shown.summary, resources: shown.resources, input };
}

function viewInput(entry: ShownInput, values: ValueReader): unknown {
  if ("masked" in entry) return MASKED;
  return "ref" in entry ? values.value(entry.ref) : entry;
}

export function correctionsOf({ created }: RunState, values: ValueReader): readonly Correction[] | undefined {
  return created.corrects === undefined || values.erased ? undefined : (values.value(created.corrects) as Correction[]);
}
