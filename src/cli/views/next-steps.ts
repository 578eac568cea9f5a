import { DEFAULT_USER } from "../../model/principal.js";
import type { Confirmation, Run } from "../../model/run.js";
import { NAME_PLACEHOLDER } from "../flags/common.js";
import { section } from "../terminal/layout.js";
import { cyan, type Text } from "../terminal/text.js";
import type { Screen } from "./screen.js";

function actingAs(run: Run, role: string | undefined): string[] {
  if (role !== undefined) return ["--user", NAME_PLACEHOLDER, "--role", role];
  return run.user === DEFAULT_USER ? [] : ["--user", run.user];
}

function confirmationSteps(run: Run, confirmation: Confirmation, { command }: Screen): Text[] {
  const { roles, approvals, fingerprint, url } = confirmation;
  const open = roles.filter((role) => !approvals.some((approval) => approval.roles.includes(role)));
  // One who holds several roles meets only one of them, so each may still be open.
  const wanted = open.length > 0 ? open : roles;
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
  const step = second === undefined ? [] : ["--step", first.stepId];
  return section("To answer", [cyan(command("answer", run.runId, "ANSWER", ...step, ...actingAs(run, first.role)))]);
}

function reviewSteps(run: Run, { command }: Screen): Text[] {
  if (run.status !== "REQUIRES_REVIEW") return [];
  const several = (run.reviews?.length ?? 0) > 1 ? " Name one review with --step or --item, or all with --all." : "";
  return section("To settle", [
    cyan(command("settle", run.runId, "DECISION", "--reason", "WHY", ...actingAs(run, undefined))),
    `DECISION is applied (it happened), retry (it did not) or abandon.${several}`,
  ]);
}

/** The commands that carry a waiting run on. */
export function nextStepsView(run: Run, screen: Screen): Text[] {
  const resume = cyan(screen.command("resume", run.runId, ...actingAs(run, undefined)));
  return [
    ...(run.confirmation === undefined ? [] : confirmationSteps(run, run.confirmation, screen)),
    ...answerSteps(run, screen),
    ...reviewSteps(run, screen),
    ...section("To carry it on, if no process is doing so", run.status === "RUNNING" ? [resume] : []),
  ];
}
