import { RumoError } from "../model/diagnostic.js";
import type { PlanningResult } from "../model/planning.js";
import type { Run, RunStatus } from "../model/run.js";
import type { Identity } from "../operations/identity.js";
import type { PlanOptions } from "../runs/options.js";
import { type ComparedPlans, comparePlans } from "./compared-plans.js";
import type { Stage } from "./stage.js";

export const NOTICE =
  "This demo plays both people: the technician who asks and the supervisor who approves. The plans, the policy " +
  "decisions and the HTTP calls are real. They go to a small safety system that runs on this machine for the demo, " +
  "and nothing is kept afterwards.";

interface Told {
  title: string;
  narration: string;
}

/** `releases` is the safety system's own count. */
interface Tally {
  permitId: string;
  releases: number;
}

interface Repair {
  reason: string;
  removed: readonly string[];
  added: readonly string[];
}

export type Scene = Told &
  (
    | { kind: "plan"; planning: PlanningResult }
    | ({ kind: "comparison" } & ComparedPlans)
    | ({ kind: "run"; run: Run; repairs: readonly Repair[] } & Tally)
    | ({ kind: "refusal"; error: RumoError } & Tally)
  );

export const TECHNICIAN: Identity = { user: "technician", roles: ["technician"] };
export const SUPERVISOR: Identity = { user: "supervisor", roles: ["supervisor"] };

function requestFor(permitId: string): PlanOptions {
  return { ...TECHNICIAN, input: { permitId } };
}

function offScript(what: string): RumoError {
  return new RumoError("unavailable", "DEMO_FAILED", `The demo did not go as it should: ${what}`);
}

export function expectStatus(run: Run, status: RunStatus): Run {
  if (run.status === status) return run;
  throw offScript(`a run is ${run.status}, not ${status}. ${run.error?.message ?? ""}`);
}

function approve({ rumo }: Stage, waiting: Run, who: Identity): Promise<Run> {
  return rumo.approve(waiting.runId, { ...who, fingerprint: waiting.confirmation?.fingerprint ?? "" });
}

async function runScene(stage: Stage, run: Run, permitId: string, told: Told): Promise<Scene> {
  const { events } = await stage.rumo.events(run.runId);
  const repairs = events.flatMap((event) =>
    event.type === "PLAN_REPLANNED" ? [{ reason: event.reason, ...event.changedSteps }] : [],
  );
  return { kind: "run", ...told, run, repairs, permitId, releases: stage.system.releasesOf(permitId) };
}

async function refusalScene(stage: Stage, attempt: Promise<Run>, permitId: string, told: Told): Promise<Scene> {
  try {
    await attempt;
  } catch (error) {
    if (!(error instanceof RumoError)) throw error;
    return { kind: "refusal", ...told, error, permitId, releases: stage.system.releasesOf(permitId) };
  }
  throw offScript("an approval that should have been refused was accepted.");
}

async function* planning(stage: Stage, permitId: string): AsyncGenerator<Scene> {
  yield {
    kind: "plan",
    title: "The plan",
    narration: `The technician wants ${permitId} released. Nobody wrote this workflow: Rumo derives it from what each capability requires and provides.`,
    planning: await stage.rumo.plan("release", requestFor(permitId)),
  };
  expectStatus(await stage.rumo.run("assess", requestFor(permitId)), "COMPLETED");
  yield {
    kind: "comparison",
    title: "Three ways to do it",
    narration: `An "assess" run has just checked ${permitId}, and its answers are on record. Reusing them would be fastest, but the goal asks for more confidence than reused evidence has.`,
    ...(await comparePlans(stage, requestFor(permitId))),
  };
}

async function* release(stage: Stage, permitId: string): AsyncGenerator<Scene> {
  const waiting = expectStatus(await stage.rumo.run("release", requestFor(permitId)), "AWAITING_CONFIRMATION");
  yield runScene(stage, waiting, permitId, {
    title: "The run stops before its write",
    narration: "The reads run first, so that whoever approves sees real values.",
  });
  yield refusalScene(stage, approve(stage, waiting, { ...TECHNICIAN, roles: ["technician", "supervisor"] }), permitId, {
    title: "The technician tries to approve it",
    narration: "Playing the technician, the demo approves its own request, and even claims the supervisor's role.",
  });
  yield runScene(stage, expectStatus(await approve(stage, waiting, SUPERVISOR), "COMPLETED"), permitId, {
    title: "The supervisor approves",
    narration:
      "Playing the supervisor, the demo approves. Rumo reads again what may have changed meanwhile, releases the permit, and verifies the release.",
  });
  yield refusalScene(stage, approve(stage, waiting, SUPERVISOR), permitId, {
    title: "The same approval arrives again",
    narration: "This safety system would release a permit twice if it were asked twice.",
  });
}

async function* repair(stage: Stage, permitId: string): AsyncGenerator<Scene> {
  stage.system.faults.set("compliance", "hang");
  const waiting = expectStatus(await stage.rumo.run("release", requestFor(permitId)), "AWAITING_CONFIRMATION");
  yield runScene(stage, expectStatus(await approve(stage, waiting, SUPERVISOR), "COMPLETED"), permitId, {
    title: "A service times out, and the run repairs itself",
    narration: `For a second permit, ${permitId}, the compliance service never answers. Rumo keeps the finished steps and plans the rest without it. The demo then approves as the supervisor again.`,
  });
}

export async function* tellStory(stage: Stage): AsyncGenerator<Scene> {
  yield* planning(stage, "WP-1001");
  yield* release(stage, "WP-1001");
  yield* repair(stage, "WP-1002");
}
