import { decodeValue } from "../model/codec.js";
import type { Usage } from "../model/failure.js";
import type { PlanningResult } from "../model/planning.js";
import type { Command, Input, RemainderRequest } from "../runtime/protocol.js";
import type { Session } from "../runtime/session.js";
import type { CompiledCatalog } from "./compiled-catalog.js";
import { conditionsFor, type Memory, planWith } from "./conditions.js";
import { encodedInputsOf, findEvidence } from "./evidence/find.js";
import type { EvidenceBody } from "./evidence/sources.js";
import { repairRemainder } from "./remainder/repair.js";

/** Plans the rest of a run that has no goal, because its plan came from elsewhere, in place of `repairRemainder`. */
export type RemainderPlanner = (
  session: Session,
  request: RemainderRequest,
) => Promise<{ planning: PlanningResult | undefined; usage?: Usage }>;

export async function answerReplan(
  session: Session,
  { ticket, request, item }: Extract<Command, { type: "replan" }>,
  {
    compiled,
    memory,
    planRemainder,
  }: { compiled: CompiledCatalog; memory: Memory | undefined; planRemainder?: RemainderPlanner | undefined },
): Promise<Input> {
  const { goalId, principal } = request;
  if (goalId === undefined) {
    const answer = (await planRemainder?.(session, request)) ?? { planning: repairRemainder(session, request) };
    return { type: "replanned", ticket, ...answer };
  }
  if (!compiled.catalog.goals.has(goalId)) return { type: "replanned", ticket, planning: undefined };

  const track = session.state.track(item);
  const inputs = (): Map<string, string> => encodedInputsOf(session, track);
  const conditions = await conditionsFor(memory, {
    catalog: compiled.catalog,
    principal,
    goalId,
    released: session.state.released,
    inputs,
    down: session.state.created.down,
  });
  // Evidence that this run has found wanting, or whose facts it has seen refuted, is not offered again.
  const evidence = conditions?.evidence?.filter(({ fact }) => {
    const failed = track.excluded.some((gone) => gone.capabilityId === `reuse:${fact}`);
    return !failed && !track.steps.some((step) => step.status === "WITHDRAWN");
  });
  const planning = await planWith(compiled, memory, {
    ...request,
    goalId,
    conditions: conditions && { ...conditions, evidence },
  });
  return { type: "replanned", ticket, planning };
}

export async function answerFindEvidence(
  session: Session,
  { ticket, stepId, fact, source }: Extract<Command, { type: "findEvidence" }>,
  memory: Memory | undefined,
): Promise<Input> {
  const { state, world } = session;
  const inputs = encodedInputsOf(session, state.step(stepId).track);
  const all = memory === undefined ? [] : await findEvidence(memory.store, world.catalog, state.principal, inputs);
  const evidence = all.find((each) => each.fact === fact && each.source === source);
  if (evidence === undefined) return { type: "evidence", ticket, found: undefined };
  const { untrusted } = evidence.body as EvidenceBody;
  return {
    type: "evidence",
    ticket,
    found: { value: decodeValue(evidence.value), observedAt: evidence.observedAt, untrusted },
  };
}
