import { runForAgent } from "../agent-tools/run-view.js";
import type { ToolContext } from "../agent-tools/tool.js";
import { type Turn, takeTurn } from "../calls/governing-keys.js";
import { callDigest } from "../calls/tool-registry.js";
import { RumoError } from "../model/diagnostic.js";
import type { Principal } from "../model/principal.js";
import { type Confirmation, hasEnded, type Run } from "../model/run.js";
import { CONVERSATION, type InConversation } from "../plan-mode/hold-to-plan.js";
import { actingOperations } from "../runs/acting.js";
import { lookingBackOperations } from "../runs/reading.js";
import type { RunPlanOptions } from "../runs/validating.js";
import { refusedAnswer, type ToolAnswer } from "./toolbox.js";

/** Asks the person. It is called only for a confirmation that names no role. */
export type Confirm = (run: Run, confirmation: Confirmation) => Promise<"approve" | "reject" | "later">;

export interface GovernedCall {
  name: string;
  input: unknown;
  isRead: boolean;
  start(options: RunPlanOptions): Promise<Run>;
  /** What the model hears of a run that completed. */
  resultOf?(run: Run): unknown;
}

const IN_DOUBT = "It is not known whether this write happened. Do not repeat it: a person must settle it.";

function problemOf(run: Run, shown: Pick<Run, "error" | "steps">): string | undefined {
  if (run.status === "COMPLETED") return undefined;
  if (run.writes.some(({ outcome }) => outcome === "inDoubt") && run.error?.code !== "ABANDONED") return IN_DOUBT;
  if (run.status === "CANCELLED") return "The user did not approve this, so it was not done.";
  return (
    (shown.steps.find(({ error }) => error !== undefined)?.error ?? shown.error)?.message ?? `It is ${run.status}.`
  );
}

/** Turns the model's calls into runs. The model acts as an agent, and only `person` ever approves. */
export class GovernedCalls {
  readonly #context: ToolContext;
  readonly #person: Principal;
  readonly #confirm: Confirm;

  constructor(context: ToolContext, person: Principal, confirm: Confirm) {
    this.#context = context;
    this.#person = person;
    this.#confirm = confirm;
  }

  async make(call: GovernedCall, ownKey: string): Promise<ToolAnswer | { waiting: Run }> {
    const { principal, conversation } = this.#context;
    const turn = await this.#turnOf(call, ownKey);
    const key = turn?.key ?? ownKey;
    const earlier = await this.#find(key);
    const options: RunPlanOptions & InConversation = {
      ...principal,
      key,
      context: { conversation },
      [CONVERSATION]: conversation,
    };
    const begun = earlier === undefined ? call.start(options) : this.#carryOn(earlier);
    const run = await this.#confirmed(
      await begun.catch(async (error: unknown) => {
        if ((await this.#find(key)) === undefined) await turn?.close();
        throw error;
      }),
    );
    if (!hasEnded(run.status)) return { waiting: run };
    const answer = await this.#answerOf(run, call);
    if (answer.problem !== IN_DOUBT) await turn?.close();
    // Joining a run that had ended unheard is no new call, and the model must not take it for one.
    if (!turn?.isRetry || earlier === undefined) return answer;
    return { ...answer, body: { note: "This is the outcome of an identical earlier call.", outcome: answer.body } };
  }

  async withdraw(call: Omit<GovernedCall, "start">, ownKey: string): Promise<ToolAnswer> {
    const { workspace } = this.#context;
    const turn = await this.#turnOf(call, ownKey);
    let run = await this.#find(turn?.key ?? ownKey);
    if (run === undefined) {
      await turn?.close();
      return refusedAnswer("NOT_MADE", "The user moved on, so this call was not made.");
    }
    if (!hasEnded(run.status) && run.status !== "REQUIRES_REVIEW") {
      run = await actingOperations(workspace).cancel(run.runId, { ...this.#person, reason: "The user moved on." });
    }
    const answer = await this.#answerOf(run, call);
    if (hasEnded(run.status) && answer.problem !== IN_DOUBT) await turn?.close();
    return answer;
  }

  /** A write that the model repeats under a new id joins the earlier one, for as long as that is in doubt. */
  async #turnOf({ name, input, isRead }: Omit<GovernedCall, "start">, ownKey: string): Promise<Turn | undefined> {
    if (isRead) return undefined;
    const { workspace, principal, conversation } = this.#context;
    const digest = callDigest(principal, `${conversation}:${name}`, input);
    return takeTurn((await workspace.memory()).store, principal.tenant, ownKey, digest);
  }

  async #find(key: string): Promise<Run | undefined> {
    const { workspace, principal } = this.#context;
    const runId = await (await workspace.memory()).store.findByKey(principal.tenant, key);
    return runId === undefined ? undefined : lookingBackOperations(workspace).show(runId, principal);
  }

  async #carryOn(run: Run): Promise<Run> {
    if (run.status !== "RUNNING" && run.confirmation === undefined) return run;
    return actingOperations(this.#context.workspace).resume(run.runId, this.#context.principal);
  }

  async #confirmed(run: Run): Promise<Run> {
    const { runId, confirmation } = run;
    if (confirmation === undefined || confirmation.roles.length > 0) return run;
    const decision = await this.#confirm(run, confirmation);
    if (decision === "later") return run;
    const { workspace } = this.#context;
    const options = { ...this.#person, fingerprint: confirmation.fingerprint };
    const next = await actingOperations(workspace)
      [decision](runId, options)
      .catch((error: unknown) => {
        // It expired, or was answered elsewhere, while the person was reading.
        if (error instanceof RumoError && error.kind === "conflict") return undefined;
        throw error;
      });
    return next === undefined ? lookingBackOperations(workspace).show(runId, this.#person) : this.#confirmed(next);
  }

  async #answerOf(run: Run, { resultOf }: Pick<GovernedCall, "resultOf">): Promise<ToolAnswer> {
    const { runId, status } = run;
    const shown = (await runForAgent(run, this.#context)) as Pick<Run, "error" | "steps" | "outputs" | "writes">;
    const problem = problemOf(run, shown);
    if (problem !== undefined) return { body: { status, error: problem, writes: shown.writes }, problem, runId };
    return { body: resultOf?.(run) ?? { status, outputs: shown.outputs }, runId };
  }
}
