import type { Catalog } from "../../model/catalog.js";
import { digestOf } from "../../model/digest.js";
import type { Advice } from "../patterns/detector.js";
import type { Finding } from "../patterns/select.js";
import { countBy } from "../patterns/significance.js";
import type { Artifact } from "../releases/artifact.js";
import { whyUnfit } from "../releases/fit.js";
import { wilsonInterval } from "../statistics/wilson.js";
import type { ImprovementSuggestion } from "./suggestion.js";
import type { Thresholds } from "./thresholds.js";

const EXAMPLES = 3;
const LONGEST_TITLE = 200;
/** An id of an entity, or what redaction has left. */
const PARTICULAR = /[\d:@[]/;

export function suggestionOf(
  finding: Finding,
  thresholds: Thresholds,
  catalog: Catalog | undefined,
): ImprovementSuggestion {
  const { detector, pattern, witnesses } = finding;
  const advice = detector.advise(pattern, catalog);
  const users = countBy(witnesses, ({ user }) => user);
  const summary = [pattern.subject, pattern.sign.replaceAll("\0", " → ")].filter(Boolean).join(": ");
  return {
    suggestionId: `s-${digestOf([detector.name, pattern.subject, pattern.sign]).slice(0, 16)}`,
    category: detector.category,
    pattern: detector.name,
    summary,
    description: `${advice.problem} ${advice.remedy}`,
    evidenceCount: witnesses.length,
    userCount: users.length,
    confidence: confidenceOf(finding, users[0]?.[1] ?? 0),
    strength: witnesses.length > thresholds[detector.category].candidateTasks ? "CANDIDATE" : "POSSIBLE",
    affectedResources: [...new Set(advice.resources.flatMap((resource) => resource || []))],
    examples: witnesses
      .slice(-EXAMPLES)
      .map(({ taskId, at }) => ({ taskId, timestamp: new Date(at).toISOString(), summary })),
    status: "PROPOSED",
    scope: "TENANT",
    anonymous: !PARTICULAR.test(pattern.subject + pattern.sign) && !witnesses.some(({ namesSomeone }) => namesSomeone),
    artifact: artifactOf(advice, catalog),
    reviews: [],
    history: [],
  };
}

function artifactOf({ artifact, problem, remedy }: Advice, catalog: Catalog | undefined): Artifact {
  if (artifact !== undefined && catalog !== undefined && whyUnfit(catalog, artifact) === undefined) return artifact;
  return { kind: "task", title: remedy.slice(0, LONGEST_TITLE), body: problem };
}

/** Weighs how often and how consistently it shows, among how many users, with what outcome and in how like a context. */
function confidenceOf({ detector, pattern, witnesses }: Finding, ofBusiestUser: number): number {
  const { length } = witnesses;
  const supporting = witnesses.filter(({ wentWell, praised }) => (detector.repeats ? wentWell : !praised));
  const screens = countBy(witnesses, ({ screen }) => screen ?? "");
  const confidence =
    0.25 * (length / (length + 20)) +
    0.35 * wilsonInterval(length, pattern.outOf).low +
    0.1 * (1 - ofBusiestUser / length) +
    0.2 * (supporting.length / length) +
    0.1 * ((screens[0]?.[1] ?? 0) / length);
  return Math.round(confidence * 100) / 100;
}
