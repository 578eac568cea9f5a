import type { CapabilityDefinition, CatalogDefinition, GoalDefinition } from "../../../src/catalog/definition.js";
import { START } from "../clock.js";
import { catalogPartsOf } from "../total-rule.js";
import { AMOUNT, type Blueprint, CONFIRMATION_TTL_MS, type Edition, isInTotal, type WriteDesign } from "./blueprint.js";

const RESOURCE = "thing/${facts.id}";
const QUESTION = { run: { human: { question: "What about ${facts.id}?" } } };
const LATE_HOURS = { validFrom: new Date(START + 9000).toISOString() };

function run(): never {
  throw new Error("The simulator answers every call itself.");
}

export function definitionOf(blueprint: Blueprint, edition: Edition): CatalogDefinition {
  const capabilities = [
    ...readsOf(blueprint),
    ...blueprint.writes.flatMap((write) => writeAndCheck(blueprint, edition, write)),
  ];
  const retired = edition.retired === "record.get" && !blueprint.spareReads ? undefined : edition.retired;
  const of = blueprint.writes.flatMap((write) => (isInTotal(blueprint, write) && write.id !== retired ? write.id : []));
  const counted = { of, sum: AMOUNT, by: "facts.id", principal: 'principal in Role::"clerk"' };
  const { totals, constraints, cedar } = catalogPartsOf(blueprint.total, counted);
  return {
    capabilities: capabilities
      .filter(({ id }) => id !== retired)
      .map((each) => (each.id === edition.revised ? { ...each, version: "2" } : each)),
    goals: goalsOf(blueprint),
    facts: [
      { id: "record", maxAgeMs: blueprint.recordMaxAgeMs },
      { id: "quote", maxAgeMs: blueprint.quoteIsEvidence ? 60_000 : undefined },
    ],
    constraints: [...guardsOf(blueprint, retired), ...constraints],
    totals,
    policies: edition.policy.cedar === undefined ? [] : [{ text: `${edition.policy.cedar}\n${cedar}` }],
    pools: [
      { id: "line", capacity: blueprint.poolCapacity },
      { id: "credit", kind: "budget", capacity: blueprint.budget ?? 1 },
    ],
    limits: {
      confirmationTtlMs: CONFIRMATION_TTL_MS,
      maxReplansPerExecution: blueprint.maxReplans,
      maxConcurrentItems: blueprint.each?.concurrency,
      maxPlanAlternatives: 0,
    },
    versions: { knowledge: edition.knowledge },
  };
}

function guardsOf(
  { writes, guardsQuote }: Blueprint,
  retired: string | undefined,
): NonNullable<CatalogDefinition["constraints"]> {
  const guards = writes
    .filter(({ kind, guard }) => kind === "write" && guard !== undefined)
    .map(({ id, guard, splits }) => ({
      id: `${id}-is-open`,
      // A fallback inherits the guard. Any other spare has to be named.
      before: splits || id === retired ? `fact:${id}_done` : id,
      expression: `facts.${guard}.open`,
    }));
  return guardsQuote ? [...guards, { id: "quotable", before: "quote.get", expression: "facts.record.open" }] : guards;
}

function read(id: string, requires: string[], provides: string[], more: object = {}): CapabilityDefinition {
  return { id, requires, provides, effect: "read", latencyMs: 20, run, ...more };
}

function readsOf({
  spareReads,
  branches,
  pooledReads,
  asksAfterWrites,
  works,
  each,
}: Blueprint): CapabilityDefinition[] {
  const uses = pooledReads ? { line: 1 } : {};
  const reads = [
    read("record.get", ["id"], ["record"], { resource: RESOURCE, uses }),
    read("verdict.get", ["record"], ["verdict"]),
    read("ready.get", ["id"], ["ready"], { poll: { while: "!result", everyMs: 700, forMs: 5000 } }),
    read("note.ask", ["id"], ["note"], QUESTION),
    read("things.list", each?.prepares ? ["prepare_done"] : [], ["things"]),
    ...works.map((work) =>
      read(`${work}.look`, ["id", `${work}_done`], [`${work}_seen`], asksAfterWrites ? QUESTION : {}),
    ),
  ];
  if (spareReads) reads.push(read("record.spare", ["id"], ["record"], { latencyMs: 90 }));
  if (branches) {
    reads.push(read("quote.get", ["record"], ["quote"], { when: "facts.record.amount < 60" }));
    reads.push(read("quote.large", ["record"], ["quote"], { when: "facts.record.amount >= 60", latencyMs: 30 }));
  } else {
    reads.push(read("quote.get", ["record"], ["quote"], { uses }));
  }
  return reads;
}

function writeAndCheck(blueprint: Blueprint, edition: Edition, write: WriteDesign): CapabilityDefinition[] {
  const { id, work, kind, effect, takes } = write;
  const done = `${work}_done`;
  const waiver = effect === "irreversible" ? false : undefined;
  const resources = blueprint.sharedResource ? [RESOURCE, "thing/shared"] : RESOURCE;
  const definition: CapabilityDefinition = {
    id,
    requires: kind === "undo" && write.extracts ? ["id", done] : ["id", ...takes],
    provides: kind === "undo" ? [] : [done],
    effect,
    run,
    dryRun: effect === "irreversible" ? run : undefined,
    latencyMs: kind === "fallback" ? 60 : 30,
    idempotent: write.idempotent,
    expect: "result.ok",
    extract: write.extracts && kind !== "undo" ? { [done]: "result" } : undefined,
    verify: write.verified ? `${id}.check` : waiver,
    compensation: write.compensated ? `${work}.undo` : undefined,
    fallbackFor: kind === "fallback" && !write.splits && edition.retired !== work ? [work] : [],
    when: write.splits ? `facts.record.amount ${kind === "write" ? "<" : ">="} 50` : undefined,
    removes: write.removes ? ["record"] : [],
    available: blueprint.opensLate === id ? LATE_HOURS : undefined,
    skipWhen: write.skippable ? "facts.record.done" : undefined,
    summary: blueprint.listsAmounts && kind !== "undo" && id !== "prepare" ? "Do ${facts.listed}" : undefined,
    context: takes.includes("quote") ? { amount: "facts.quote" } : {},
    resource: write.locks ? resources : undefined,
    uses: { ...(write.pooled && { line: 1 }), ...(blueprint.budget !== undefined && { credit: 1 }) },
    batch: write.batched && blueprint.each !== undefined ? { maxSize: 4, run } : undefined,
  };
  return write.verified
    ? [definition, read(`${id}.check`, ["id", ...write.checkTakes], [], { expect: "result" })]
    : [definition];
}

function goalsOf({ works, conditional, onFailure, deadlineMs, each, listsAmounts }: Blueprint): GoalDefinition[] {
  const inputs = ["id", "memo"];
  const achieve = works.map((work) =>
    work === conditional ? { fact: `${work}_done`, when: "facts.record.amount > 40" } : `${work}_done`,
  );
  if (each === undefined) return [{ id: "main", inputs, achieve, onFailure, deadlineMs }];

  const taken = listsAmounts ? { id: "item.id", listed: "item.amount" } : { id: "item" };
  const itemInputs = [...Object.keys(taken), "memo"];
  const items = { in: "things", with: { ...taken, memo: "facts.memo" }, goal: "item", batch: each.batch };
  const goals: GoalDefinition[] = [
    { id: "main", inputs, each: { ...items, else: each.parks ? "park" : undefined }, onFailure, deadlineMs },
    { id: "item", inputs: itemInputs, achieve, onFailure },
  ];
  return each.parks ? [...goals, { id: "park", inputs: itemInputs, achieve: ["park_done"] }] : goals;
}
