import { isDeepStrictEqual } from "node:util";
import { sortedDistinct } from "../../policy/combination.js";
import type { PolicyQuestion } from "../../policy/decision.js";
import type { KnownFacts } from "./known-facts.js";
import type { Outcome, Undecided } from "./report.js";
import type { Scene } from "./scene.js";

type Judge<Answer> = () => Answer | Undecided;

/** The first of the answers that the record leaves possible, if they agree. Otherwise `label` is what is missing. */
export function agreed<Answer extends Outcome | undefined>(
  label: string,
  [first, ...others]: readonly [Answer, ...Answer[]],
): Answer | Undecided {
  const gist = (answer: Outcome | undefined): unknown =>
    answer === undefined || "missing" in answer ? answer : [answer.verdict, answer.roles];
  if (others.every((other) => isDeepStrictEqual(gist(other), gist(first)))) return first;
  const lacking = [first, ...others].flatMap((each) => (each !== undefined && "missing" in each ? each.missing : []));
  return { missing: sortedDistinct([label, ...lacking]) };
}

/** Judges as recorded, and also with each mark of outside text the other way, where the tried catalog may have it so. */
export function whateverIsTrusted<Answer extends Outcome | undefined>(
  scene: Scene,
  known: Pick<KnownFacts, "mayBeTrusted"> | undefined,
  judge: Judge<Answer>,
): Answer | Undecided {
  const eitherWay: Judge<Answer> = () =>
    known?.mayBeTrusted ? agreed("(untrusted)", [judge(), supposing(scene, trusted, judge)]) : judge();
  if (!mayBeExposed(scene)) return eitherWay();
  return agreed("(afterUntrusted)", [eitherWay(), supposing(scene, exposed, eitherWay)]);
}

function mayBeExposed({ session, worlds, neverExposed }: Scene): boolean {
  const { afterUntrusted, principal } = session.state.created;
  if (afterUntrusted !== undefined) return false;
  return principal.agent || neverExposed ? worlds.missesExposures.ofAgents : worlds.missesExposures.ofPeople;
}

function trusted(question: PolicyQuestion): PolicyQuestion {
  return { ...question, untrusted: false };
}

function exposed(question: PolicyQuestion): PolicyQuestion {
  return { ...question, recalled: question.recalled && { ...question.recalled, afterUntrusted: true } };
}

function supposing<Answer>(
  { session }: Scene,
  change: (question: PolicyQuestion) => PolicyQuestion,
  judge: () => Answer,
): Answer {
  const { world } = session;
  session.world = { ...world, policy: { decide: (question) => world.policy.decide(change(question)) } };
  try {
    return judge();
  } finally {
    session.world = world;
  }
}
