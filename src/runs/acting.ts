import { REVIEW_DECISIONS, type Run, TRIGGERS } from "../model/run.js";
import { choiceOption, invalidOption, nameOption, principalOf, tenantOf } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import type { ResumeOptions } from "../operations/options.js";
import type { Action } from "../runtime/actions/action.js";
import { runNotFound } from "../store/load-run.js";
import { refuseIfUnequipped } from "./missing-env.js";
import { asStored } from "./planning.js";
import type { RunOperations } from "./run-operations.js";
import { driveOf } from "./starting.js";

type Acting = Pick<RunOperations, "approve" | "reject" | "resume" | "cancel" | "signal" | "answer" | "settle">;

/** The operations that move a stored run on. */
export function actingOperations(workspace: Workspace): Acting {
  const carryOn = async (runId: string, options: ResumeOptions, action?: Action): Promise<Run> => {
    const key = { tenant: tenantOf(options), runId: nameOption("runId", runId) };
    if ((await workspace.memoryIfAny()) === undefined) throw runNotFound(runId);
    const drive = driveOf(options);
    if (goesForward(action)) {
      drive.vet = (state, { catalog }) => refuseIfUnequipped(state, catalog, workspace.options.env ?? process.env);
    }
    return (await workspace.engine()).resume(key, action, drive);
  };

  return {
    async approve(runId, options) {
      const fingerprint = nameOption("fingerprint", options?.fingerprint);
      // An approval is for one confirmation: it never answers the next one as well.
      return carryOn(runId, { ...options, yes: false }, { type: "approve", by: principalOf(options), fingerprint });
    },
    async reject(runId, options = {}) {
      const { fingerprint } = options;
      return carryOn(runId, options, {
        type: "reject",
        by: principalOf(options),
        fingerprint,
        reason: reasonOf(options),
      });
    },
    async resume(runId, options = {}) {
      return carryOn(runId, options);
    },
    async cancel(runId, options = {}) {
      return carryOn(runId, options, { type: "cancel", by: principalOf(options), reason: reasonOf(options) });
    },
    async signal(runId, trigger, options = {}) {
      const { capability, resource, facts, input, subject, revoke } = options;
      const action: Action = {
        type: "signal",
        by: principalOf(options),
        trigger: choiceOption("trigger", trigger, TRIGGERS),
        reason: reasonOf(options),
        capability,
        resource,
        facts: facts?.length ? facts : undefined,
        input: input && asStored(input),
        subject,
        revoke: revoke?.length ? revoke : undefined,
      };
      await workspace.reload();
      return carryOn(runId, options, action);
    },
    async answer(runId, options) {
      if (options?.answer === undefined) throw invalidOption("answer", "is missing");
      const { answer } = asStored({ answer: options.answer });
      return carryOn(runId, options, { type: "answer", by: principalOf(options), answer, step: options.step });
    },
    async settle(runId, options) {
      const decision = choiceOption("decision", options?.decision, REVIEW_DECISIONS);
      const { step, item, all } = options;
      const fingerprint =
        options.fingerprint === undefined ? undefined : nameOption("fingerprint", options.fingerprint);
      const { result } = asStored({ result: options.result });
      const reason = reasonOf(options) ?? "";
      return carryOn(runId, options, {
        type: "settle",
        by: principalOf(options),
        decision,
        reason,
        fingerprint,
        step,
        item,
        all,
        result,
      });
    },
  };
}

/** Stopping a run, or telling it of a change, must work whatever the environment. */
function goesForward(action: Action | undefined): boolean {
  if (action?.type === "settle") return action.decision !== "abandon";
  return action === undefined || action.type === "approve" || action.type === "answer";
}

function reasonOf({ reason }: { reason?: unknown }): string | undefined {
  if (reason === undefined || typeof reason === "string") return reason;
  throw invalidOption("reason", "must be a text");
}
