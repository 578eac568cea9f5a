import { type Capability, isWrite } from "../../model/capability.js";
import { type Catalog, writesReplacedBy } from "../../model/catalog.js";
import { memoise } from "../../model/memoise.js";
import { append } from "../../model/multimap.js";
import type { Progress } from "../../model/planning.js";
import { factsWritten } from "../compile/written.js";
import type { Situation } from "../situation.js";
import { covers } from "./agents.js";
import type { Allowed } from "./allow.js";
import { type Candidate, writes } from "./candidate.js";
import { removal } from "./eligibility.js";

/** What a run can no longer count on. */
interface Losses {
  /** Fact to the lost writes that were to provide it. */
  writesByFact: Map<string, Capability[]>;
  writes: readonly Capability[];
  /** The facts of the lost reads. */
  readFacts: Set<string>;
}

const removableFacts = memoise(
  (catalog: Catalog) => new Set([...catalog.capabilities.values()].flatMap(({ removes }) => removes)),
);

/** In a replan: no write is repeated, and none takes another step's place unless it is registered to. */
export function applyReplacementRules(situation: Situation, allowed: Allowed): Allowed {
  const { progress, say } = situation;
  if (progress === undefined) return allowed;
  const losses = lossesOf(situation, progress);
  const done = new Set(progress.done);
  const planned = new Set(progress.plannedWrites);
  const removals = [...allowed.removals];

  const objectionTo = (candidate: Candidate, fact: string): string | undefined => {
    const write = writes(candidate);
    if (write && done.has(candidate.id) && !removableFacts(situation.catalog).has(fact)) return say.alreadyWritten;
    const lost = losses.writesByFact.get(fact) ?? [];
    if (write && lost.some((other) => standsInFor(situation.catalog, candidate.capability, other))) return undefined;
    if (lost[0] !== undefined) return say.notAFallback(lost[0].id);
    return write && losses.readFacts.has(fact) && !planned.has(candidate.id) ? say.writeForRead(fact) : undefined;
  };
  // Search sees to a fact that the remainder could remove first.
  const removable = new Set(allowed.candidates.flatMap(({ capability }) => capability.removes));
  const written = new Set(factsWritten(situation).filter((fact) => !removable.has(fact)));
  const narrowed = allowed.candidates.flatMap((candidate) => {
    const again = writes(candidate) ? candidate.provides.find((fact) => written.has(fact)) : undefined;
    if (again !== undefined) {
      removals.push(
        removal(candidate, "unusable", done.has(candidate.id) ? say.alreadyWritten : say.factWritten(again)),
      );
      return [];
    }
    const reasons = candidate.provides.map((fact) => objectionTo(candidate, fact));
    const reason = reasons.find((text) => text !== undefined);
    if (reason === undefined) return candidate;
    const provides = candidate.provides.filter((_, index) => reasons[index] === undefined);
    const withheld = candidate.provides.filter((_, index) => reasons[index] !== undefined);
    removals.push(removal({ ...candidate, provides: withheld }, "unusable", reason));
    return provides.length === 0 ? [] : { ...candidate, provides };
  });

  if (progress.failed.length === 0 && losses.writes.length === 0) return { candidates: narrowed, removals };
  const welcome = welcomeNewcomers(situation, { candidates: narrowed, removals }, losses);
  const candidates = narrowed.filter((candidate) => {
    if (!writes(candidate) || planned.has(candidate.id) || welcome.has(candidate)) return true;
    removals.push(removal(candidate, "unusable", say.newWrite));
    return false;
  });
  return { candidates, removals };
}

function lossesOf({ catalog, conditions }: Situation, progress: Progress): Losses {
  const lookUp = (id: string): Capability | never[] => catalog.capabilities.get(id) ?? [];
  const outages = conditions.unavailable ?? [];
  const failed = progress.failed.flatMap(({ capabilityId }) => lookUp(capabilityId));
  const stranded = progress.plannedWrites
    .filter((id) => !progress.done.includes(id))
    .flatMap(lookUp)
    .filter((write) => outages.some((outage) => covers(outage, write)));
  const lostWrites = [...failed.filter(isWrite), ...stranded];
  const lostReads = [...failed, ...outages.flatMap(({ capabilityId }) => lookUp(capabilityId))].filter(
    (c) => !isWrite(c),
  );
  const writesByFact = new Map<string, Capability[]>();
  for (const write of lostWrites) {
    for (const fact of write.provides) append(writesByFact, fact, write);
  }
  return { writesByFact, writes: lostWrites, readFacts: new Set(lostReads.flatMap(({ provides }) => provides)) };
}

/** Whether it is that write (by another agent), or a chain of `fallbackFor` leads from it to that write. */
export function standsInFor(catalog: Catalog, capability: Capability, write: Capability): boolean {
  if (capability === write) return true;
  const named = writesReplacedBy(catalog, capability);
  return named.has(write.id) || named.has(write.origin);
}

/** What may join a run after a failure: a fallback, the other side of a branch, and all that those need. */
function welcomeNewcomers({ catalog, atHand, goal }: Situation, allowed: Allowed, losses: Losses): Set<Candidate> {
  const providers = new Map<string, Candidate[]>();
  for (const candidate of allowed.candidates) {
    for (const fact of candidate.provides) append(providers, fact, candidate);
  }
  const branched = allowed.removals.filter(({ cause }) => cause === "inapplicable").flatMap(({ provides }) => provides);
  const isFallback = ({ capability }: Candidate): boolean =>
    losses.writes.some((write) => standsInFor(catalog, capability, write));
  const welcome = new Set([
    ...allowed.candidates.filter((candidate) => isFallback(candidate) || goal.mandatory.includes(candidate.id)),
    ...branched.flatMap((fact) => providers.get(fact) ?? []),
  ]);
  const traced = new Set(atHand);
  for (const { needs, verifier } of welcome) {
    for (const fact of [...needs, ...(verifier?.needs ?? [])]) {
      if (traced.has(fact)) continue;
      traced.add(fact);
      for (const provider of providers.get(fact) ?? []) welcome.add(provider);
    }
  }
  return welcome;
}
