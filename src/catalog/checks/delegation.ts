import { messageOf } from "../../model/diagnostic.js";
import type { LlmHandler } from "../../model/handler.js";
import type { WorkerHandler } from "../../model/worker.js";
import { Protection } from "../../policy/protection.js";
import { mendFor } from "../../policy/worker/blockers.js";
import { judgeReadiness, judgeWorkerPlan } from "../../policy/worker/gates.js";
import type { Draft } from "../build/draft.js";
import { handlersOf } from "../build/reads.js";
import { compileSchema } from "../json-schema.js";
import { at, type Place } from "../place.js";
import type { Problems } from "../problems.js";
import { refuseDatabase } from "./databases.js";
import type { References } from "./references.js";

/** Checks the handlers that hand work to a model or an agent. */
export function checkDelegation(draft: Draft, references: References, problems: Problems): void {
  for (const { handler, path } of handlersOf(draft.declared)) {
    if (handler.kind !== "llm" && handler.kind !== "agent" && handler.kind !== "worker") continue;
    const place = at(draft.place, ...path, handler.kind);
    if (path[0] !== "run") {
      const message = `its \`${handler.kind}\` handler cannot be a dry run or a batch.`;
      problems.error("CONFLICTING_KEYS", place, message, "Use it under `run`.");
    } else if (handler.kind === "llm") {
      checkLlm(handler, place, references, problems);
    } else if (handler.kind === "worker") {
      warnOfBlockers(handler, place, problems);
    }
  }
  if (draft.capability.run?.kind === "agent") checkAgents(draft, references, problems);
  if (draft.capability.run?.kind === "worker") checkWorker(draft, problems);
}

function checkWorker({ capability, place }: Draft, problems: Problems): void {
  if (capability.effect === "read" || capability.effect === "transactional") {
    const message = "a worker changes files, and may stop halfway.";
    problems.error("WRONG_EFFECT", at(place, "effect"), message, "Remove `effect`.");
  }
  if (capability.idempotent && capability.effect !== "read") {
    const message = "a worker stops after one slice, so it is never sent again.";
    problems.error("CONFLICTING_KEYS", at(place, "idempotent"), message, "Remove `idempotent`.");
  }
}

/** The gates are asked only after the confirmation, so a person would otherwise approve it in vain. */
function warnOfBlockers({ spec: declared, folder }: WorkerHandler, place: Place, problems: Problems): void {
  const spec = { ...declared, files: [declared.files].flat() };
  const { blockers } = judgeWorkerPlan(spec, new Protection(folder));
  for (const blocker of new Set([...judgeReadiness(spec).blockers, ...blockers])) {
    problems.warn("WORKER_BLOCKED", place, `its worker cannot start: ${blocker}.`, mendFor(blocker));
  }
}

function checkLlm({ model, schema }: LlmHandler, place: Place, references: References, problems: Problems): void {
  references.check("models", model, at(place, "model"));
  try {
    if (schema !== undefined) compileSchema(schema);
  } catch (error) {
    const message = `schema is not a JSON Schema: ${messageOf(error)}`;
    problems.error("INVALID_SCHEMA", at(place, "schema"), message, "For example: { type: object }");
  }
}

function checkAgents({ capability, place }: Draft, references: References, problems: Problems): void {
  if (capability.agents.length === 0) {
    problems.error("MISSING_KEY", at(place, "run"), "its task has no agent to go to.", "List them in `agents`.");
  }
  for (const id of capability.agents) {
    const agent = references.declarations.agents.get(id);
    refuseDatabase(agent?.value.service, at(place, "agents"), references, problems);
    if (agent === undefined || agent.broken || agent.value.service !== undefined) continue;
    const message = `the agent "${id}" has no service to send its task to.`;
    problems.error("MISSING_KEY", at(place, "agents"), message, "Give the agent a `service`.");
  }
}
