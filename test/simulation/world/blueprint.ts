import type { Effect } from "../../../src/model/capability.js";
import { FAILURE_RULES, type FailureRule } from "../../../src/model/goal.js";
import { Random } from "../random.js";
import { drawTotalRule, type TotalRule } from "../total-rule.js";
import { POLICIES, type Policy } from "./policies.js";

export interface WriteDesign {
  id: string;
  /** The piece of work that it does. A fallback shares its write's, and a compensation names the one it undoes. */
  work: string;
  kind: "write" | "fallback" | "undo";
  effect: Effect;
  idempotent: boolean;
  verified: boolean;
  compensated: boolean;
  /** Beside `id`. */
  takes: readonly string[];
  /** The fact whose `open` must be true. */
  guard: string | undefined;
  /** It and its spare each serve one range of amounts, and the spare is no fallback. */
  splits: boolean;
  /** What its check takes beside `id`. */
  checkTakes: readonly string[];
  /** It makes the record stale, so that later steps read it again. */
  removes: boolean;
  skippable: boolean;
  locks: boolean;
  pooled: boolean;
  batched: boolean;
  /** Later steps need the value of its reply, not just the fact that it was done. */
  extracts: boolean;
  /** The service folds a repeated batch by the call's key, and knows nothing of its items' keys. */
  keyedByCall: boolean;
}

/** One version of the rules. */
export interface Edition {
  policy: Policy;
  /** The capability whose version has been raised. */
  revised: string | undefined;
  /** The capability that has been taken out. */
  retired: string | undefined;
  knowledge: string;
}

/** A random catalog, as the oracles know it. The machine gets only the definition that is made from it. */
export interface Blueprint {
  writes: readonly WriteDesign[];
  /** The goal's pieces of work. */
  works: readonly string[];
  /** The one of them that is wanted only for large amounts. */
  conditional: string | undefined;
  spareReads: boolean;
  branches: boolean;
  pooledReads: boolean;
  /** A quote is given only for a thing that is open. */
  guardsQuote: boolean;
  recordMaxAgeMs: number | undefined;
  quoteIsEvidence: boolean;
  poolCapacity: number;
  /** Writes that the run may make in all. */
  budget: number | undefined;
  /** Every write that locks also takes one resource that all of them share. */
  sharedResource: boolean;
  /** The write whose hours open only after the run has started. */
  opensLate: string | undefined;
  /** A person, not the service, answers the read that follows a write. */
  asksAfterWrites: boolean;
  onFailure: FailureRule;
  deadlineMs: number | undefined;
  maxReplans: number;
  each: { ids: readonly string[]; parks: boolean; prepares: boolean; batch: number; concurrency: number } | undefined;
  editions: readonly Edition[];
  /** Each item takes its amount from the list, as `listed`, and its writes' summaries show it. */
  listsAmounts: boolean;
  /** Of the writes that do the goal's work, by thing. */
  total: TotalRule | undefined;
}

export const CONFIRMATION_TTL_MS = 600_000;

export function drawBlueprint(seed: number): Blueprint {
  const random = new Random(~seed);
  const each = random.chance(0.3) ? drawEach(random) : undefined;
  const works = ["w0", "w1", "w2", "w3"].slice(0, each === undefined ? random.between(2, 4) : random.between(1, 2));
  const writes = works.flatMap((work, index) => drawWork(random, work, works.slice(0, index)));
  if (each?.parks) writes.push(drawPlainWrite(random, "park"));
  if (each?.prepares) writes.push(...withUndo(random, { ...drawPlainWrite(random, "prepare"), compensated: true }));
  const blueprint = {
    writes,
    works,
    conditional: works.length > 1 && random.chance(0.15) ? works.at(-1) : undefined,
    spareReads: random.chance(0.7),
    branches: random.chance(0.3),
    pooledReads: random.chance(0.2),
    guardsQuote: random.chance(0.15),
    recordMaxAgeMs: random.chance(0.25) ? 5000 : undefined,
    quoteIsEvidence: random.chance(0.2),
    poolCapacity: random.between(1, 2),
    budget: random.chance(0.1) ? random.between(3, 6) : undefined,
    sharedResource: random.chance(0.25),
    opensLate: random.chance(0.15) ? random.pick(writes).id : undefined,
    asksAfterWrites: random.chance(0.15) && !writes.some(({ guard }) => guard?.endsWith("_seen")),
    onFailure: random.pick([...FAILURE_RULES, "compensate", "compensate"]),
    deadlineMs: random.chance(0.15) ? random.pick([3000, 20_000, 200_000]) : undefined,
    maxReplans: random.pick([1, 5, 5]),
    each,
    editions: drawEditions(random, writes),
    listsAmounts: each !== undefined && random.chance(0.5),
  };
  if (random.chance(0.6)) return { ...blueprint, total: undefined };
  const total = drawTotalRule(random, 2, works.length * (each?.ids.length ?? 1) + 1);
  // The default policy has no text to add to.
  const hasText = blueprint.editions.every(({ policy }) => policy.cedar !== undefined);
  return { ...blueprint, total: hasText ? total : { ...total, capIn: "guard", askAbove: undefined } };
}

/** What a write to a thing adds to a total with a `sum`. The catalog says the same in `AMOUNT`. */
export function amountOf(thing: string): number {
  return thing === "a" ? 2 : 3;
}

export const AMOUNT = 'facts.id == "a" ? 2 : 3';

export function isInTotal({ works }: Blueprint, { kind, work }: WriteDesign): boolean {
  return kind !== "undo" && works.includes(work);
}

function drawEach(random: Random): Blueprint["each"] {
  return {
    ids: ["a", "b", "a", "c", "d"].slice(0, random.between(2, 5)),
    parks: random.chance(0.5),
    prepares: random.chance(0.25),
    batch: random.between(2, 4),
    concurrency: random.pick([1, 2, 32]),
  };
}

/** `<work>_done` is a write's reply, and `<work>_seen` comes from a read that follows it. */
function drawInputs(random: Random, earlier: readonly string[]): string[] {
  const fromEarlier = random.some(earlier, 0.6).map((work) => `${work}_${random.chance(0.25) ? "seen" : "done"}`);
  return [...random.some(["quote", "memo"], 0.5), ...random.some(["note", "ready"], 0.1), ...fromEarlier];
}

function drawPlainWrite(random: Random, id: string): WriteDesign {
  return {
    id,
    work: id,
    kind: "write",
    effect: random.pick(["write", "transactional"]),
    idempotent: random.chance(0.5),
    verified: random.chance(0.5),
    compensated: false,
    takes: [],
    guard: undefined,
    splits: false,
    checkTakes: [],
    removes: false,
    skippable: false,
    locks: random.chance(0.5),
    pooled: random.chance(0.2),
    batched: random.chance(0.5),
    extracts: random.chance(0.4),
    keyedByCall: random.chance(0.5),
  };
}

function drawWork(random: Random, work: string, earlier: readonly string[]): WriteDesign[] {
  const effect = random.pick<Effect>(["write", "transactional", "compensatable", "compensatable", "irreversible"]);
  const write: WriteDesign = {
    ...drawPlainWrite(random, work),
    effect,
    compensated: effect === "compensatable" || (effect !== "irreversible" && random.chance(0.5)),
    takes: drawInputs(random, earlier),
    guard: random.pick(["record", "verdict", undefined, ...earlier.slice(-1).map((other) => `${other}_seen`)]),
    splits: random.chance(0.1),
    checkTakes: random.some([`${work}_done`, `${work}_seen`, "quote"], 0.15),
    removes: random.chance(0.05),
    skippable: random.chance(0.15),
  };
  const designs = withUndo(random, write);
  if (write.splits || random.chance(0.3))
    designs.push({ ...write, id: `${work}.alt`, kind: "fallback", idempotent: random.chance(0.5) });
  return designs;
}

function withUndo(random: Random, write: WriteDesign): WriteDesign[] {
  if (!write.compensated) return [write];
  return [write, { ...drawPlainWrite(random, `${write.work}.undo`), work: write.work, kind: "undo" }];
}

function drawEditions(random: Random, writes: readonly WriteDesign[]): Edition[] {
  // The last policy and the first would leave many catalogs with no plan, so a run seldom starts under them.
  const policy = random.pick(random.chance(0.1) ? POLICIES : POLICIES.slice(1, -1));
  const first: Edition = { policy, revised: undefined, retired: undefined, knowledge: "1" };
  const revised = random.pick(["record.get", ...writes.map((write) => write.id)]);
  return [
    first,
    { ...first, policy: random.pick(POLICIES.filter((other) => other !== policy)) },
    random.chance(0.75) ? { ...first, revised } : { ...first, knowledge: "2" },
    { ...first, retired: random.pick(["record.get", ...writes.filter(isSpare).flatMap(({ id, work }) => [id, work])]) },
  ];
}

function isSpare({ kind }: WriteDesign): boolean {
  return kind === "fallback";
}
