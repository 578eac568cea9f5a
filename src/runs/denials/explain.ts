import { restoreCatalog } from "../../catalog/snapshot.js";
import { FACTS_UNREAD } from "../../model/decision.js";
import { RumoError } from "../../model/diagnostic.js";
import type { RunExplanation } from "../../model/run-explanation.js";
import { pinsOf } from "../../planner/pins.js";
import { isToolCall, toolOf } from "../../runtime/state/run-state.js";
import { isoTime, ValueReader, withoutAbsent } from "../../runtime/view/values.js";
import type { LoadedRun } from "../../store/load-run.js";
import type { Store } from "../../store/store.js";
import { shownInputs } from "../shown-inputs.js";

/** For a request that was denied before it had a plan. */
export async function explainDenial(store: Store, loaded: LoadedRun): Promise<Omit<RunExplanation, "timeline">> {
  const { state, vault } = loaded;
  const { goalId, principal, at, context, catalog: ref, versions } = state.created;
  const snapshot = (await store.documents(principal.tenant, [ref])).get(ref);
  if (snapshot === undefined) throw new RumoError("conflict", "JOURNAL_CORRUPT", "The run's catalog is missing.");
  const pinned = restoreCatalog(snapshot);
  const denied = (await loaded.story()).flatMap((event) =>
    event.type === "STEP_DENIED" && event.code !== FACTS_UNREAD
      ? `"${event.capabilityId}" by ${event.rules.join(", ") || "default"}`
      : [],
  );
  return withoutAbsent({
    runId: state.runId,
    goalId,
    tool: isToolCall(state) ? toolOf(state) : undefined,
    status: state.status,
    requestedBy: principal,
    requestedAt: isoTime(at),
    input: shownInputs(loaded, pinned),
    context: context && new ValueReader(vault).value(context),
    reproduction: { reproduced: false, reason: `It got no plan. Denied: ${denied.join("; ")}.` },
    steps: [],
    latency: { estimatedMs: 0, actualMs: 0 },
    confirmations: [],
    replans: [],
    reviews: [],
    pins: pinsOf(pinned, principal.tenant, []),
    versions,
  });
}
