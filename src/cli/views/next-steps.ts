import { DEFAULT_USER } from "../../model/principal.js";
import type { Confirmation, Review, Run } from "../../model/run.js";
import { CRASH_LOOP, RESTORED } from "../../runtime/state/review.js";
import { NAME_PLACEHOLDER } from "../flags/common.js";
import { capped, section } from "../terminal/layout.js";
import { cyan, type Text } from "../terminal/text.js";
import { limitOn, type Screen } from "./screen.js";

const MOST_LISTED = 10;

function actingAs(run: Run, role: string | undefined): string[] {
  if (role !== undefined) return ["--user", NAME_PLACEHOLDER, "--role", role];
  return run.user === DEFAULT_USER ? [] : ["--user", run.user];
}

function confirmationSteps(run: Run, confirmation: Confirmation, { command }: Screen): Text[] {
  const { openRoles: wanted, fingerprint, url } = confirmation;
  const approve = (role?: string): Text =>
    cyan(command("approve", run.runId, "--fingerprint", fingerprint, ...actingAs(run, role)));
  return [
    ...section("To approve", [...(wanted.length === 0 ? [approve()] : wanted.map(approve)), ...(url ? [url] : [])]),
    ...section("To reject", [cyan(command("reject", run.runId, ...actingAs(run, undefined)))]),
  ];
}

function answerSteps(run: Run, { command }: Screen): Text[] {
  const [first, second] = run.questions ?? [];
  if (first === undefined) return [];
  const which = [...(second === undefined ? [] : ["--step", first.stepId]), "--fingerprint", first.fingerprint];
  return section("To answer", [cyan(command("answer", run.runId, "ANSWER", ...which, ...actingAs(run, first.role)))]);
}

/** The fingerprint alone would name a review. These tell the reader which command is for which. */
function reviewNamed({ item, stepId }: Review): string[] {
  if (stepId !== undefined) return ["--step", stepId];
  return item === undefined ? [] : ["--item", String(item)];
}

function decisionsFor(reviews: readonly Review[]): string {
  if (reviews[0]?.code === RESTORED)
    return "DECISION is retry (nothing was sent or cancelled since the backup) or abandon.";
  if (reviews[0]?.code === CRASH_LOOP) return "DECISION is retry (go on from where it stopped) or abandon.";
  return reviews.some(({ write }) => write !== undefined)
    ? "DECISION is applied (it happened), retry (it did not) or abandon."
    : "DECISION is retry (read and plan afresh) or abandon.";
}

function reviewSteps(run: Run, screen: Screen): Text[] {
  const { status, reviews = [], reviewsFingerprint } = run;
  if (status !== "REQUIRES_REVIEW" || reviewsFingerprint === undefined) return [];
  const several = reviews.length > 1;
  const settle = (fingerprint: string, which: string[], meant: readonly Review[]): Text => {
    // Where a role had to approve the write, the requester would be refused.
    const role = meant.every(({ openToRequester }) => openToRequester) ? undefined : meant[0]?.roles[0];
    const flags = [...which, "--fingerprint", fingerprint, "--reason", "WHY", ...actingAs(run, role)];
    return cyan(screen.command("settle", run.runId, "DECISION", ...flags));
  };
  return [
    ...section("To settle", [
      ...capped(reviews, limitOn(screen, MOST_LISTED), (shown) =>
        shown.map((review) => settle(review.fingerprint, several ? reviewNamed(review) : [], [review])),
      ),
      decisionsFor(reviews),
    ]),
    ...section("To settle them all alike", several ? [settle(reviewsFingerprint, ["--all"], reviews)] : []),
  ];
}

function carryingOn({ tool, user }: Run, resume: Text): Text[] {
  if (tool === undefined) return section("To carry it on, if no process is doing so", [resume]);
  return ["", `A program that governs "${tool}" for ${user} carries it out, now or when one next starts.`];
}

/** The commands that carry a waiting run on. */
export function nextStepsView(run: Run, screen: Screen): Text[] {
  const resume = cyan(screen.command("resume", run.runId, ...actingAs(run, undefined)));
  return [
    ...(run.confirmation === undefined ? [] : confirmationSteps(run, run.confirmation, screen)),
    ...answerSteps(run, screen),
    ...reviewSteps(run, screen),
    ...section(
      "To lift the pause",
      run.pauseId ? [cyan(screen.command("unpause", "--id", run.pauseId, ...actingAs(run, "admin")))] : [],
    ),
    ...(run.status === "RUNNING" ? carryingOn(run, resume) : []),
  ];
}
