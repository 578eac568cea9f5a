import { parentPort } from "node:worker_threads";
import { restoreCatalog } from "../../catalog/snapshot.js";
import { decodeValue } from "../../model/codec.js";
import { RumoError } from "../../model/diagnostic.js";
import { type Facts, newFacts } from "../../model/facts.js";
import { createPlanner, type Planner } from "../../planner/planner.js";
import { loadPolicy } from "../../policy/engine.js";
import type { PlanningJob, PlanningReply } from "./protocol.js";

let planner: Planner | undefined;

async function answer({ snapshot, request, facts }: PlanningJob): Promise<PlanningReply> {
  if (snapshot !== undefined) {
    const catalog = restoreCatalog(snapshot);
    planner = createPlanner(catalog, await loadPolicy(catalog.policies), () => performance.now());
  }
  if (planner === undefined) throw new Error("A planning thread was given no catalog.");
  try {
    return { planning: planner.plan({ ...request, facts: newFacts(decodeValue(facts) as Facts) }) };
  } catch (error) {
    if (!(error instanceof RumoError)) throw error;
    return { refusal: { kind: error.kind, code: error.code, message: error.message } };
  }
}

// Any other error ends the thread, and its owner starts a new one.
parentPort?.on("message", async (job: PlanningJob) => parentPort?.postMessage(await answer(job)));
