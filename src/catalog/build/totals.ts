import { isWrite } from "../../model/capability.js";
import type { PolicySource } from "../../model/catalog.js";
import type { Constraint } from "../../model/constraint.js";
import type { StepTotal, Total } from "../../model/total.js";
import { splitStatements } from "../../policy/cedar/statements.js";
import { ExpressionError } from "../../policy/expression.js";
import { matchesGlob } from "../glob.js";
import type { Problems } from "../problems.js";
import { compileSnippet, factsOf } from "../snippet.js";
import { actionsNamedIn } from "../tool-rules.js";
import type { Declarations } from "./declarations.js";
import type { Bindings, Draft } from "./draft.js";
import { rebind } from "./rebind.js";
import { bindingsForFallback, reportUninherited, spreadRules } from "./spread.js";

const TOTAL_IN_POLICY = /\btotals\s*(?:\.\s*(\w+)|\[\s*"([^"]*)"\s*\])/g;

/** Notes on each total the actions that a policy names while it reads that total. */
export function noteReaders({ totals }: Declarations, policies: readonly PolicySource[]): void {
  for (const { text } of totals.size === 0 ? [] : policies.flatMap((policy) => splitStatements(policy.text))) {
    for (const [, name, quoted] of text.matchAll(TOTAL_IN_POLICY)) {
      const total = totals.get(name ?? quoted ?? "")?.value;
      if (total !== undefined)
        total.readBy = [...new Set([...(total.readBy ?? []), ...actionsNamedIn([{ text }])])].sort();
    }
  }
}

/** Hangs each total on the writes that it counts, and on those whose rules read it. Guards must be attached already. */
export function attachTotals(drafts: ReadonlyMap<string, Draft>, declarations: Declarations, problems: Problems): void {
  const totals = Array.from(declarations.totals.values(), ({ value }) => value).sort((a, b) => (a.id < b.id ? -1 : 1));
  if (totals.length === 0) return;
  const writes = [...drafts.values()].filter(({ capability }) => isWrite(capability));
  const named = totals.flatMap((total) =>
    writes
      .filter(({ capability }) => counts(total, capability.id))
      .map((draft) => ({ draft, rule: onStep(total, true) })),
  );
  const counting = spreadRules(named, drafts, {
    keyOf: ({ id }) => id,
    forFallback: (total, replaced, fallback) => forFallback(total, replaced, fallback, problems),
  });
  for (const draft of writes) {
    const { id, origin, guards, run } = draft.capability;
    const read = guards.flatMap(totalsReadBy);
    const own = totals.flatMap((total) => {
      // It will be counted as the tool that it calls, and only so.
      if (run?.kind === "tool" && counts(total, run.name)) return [];
      const isRead = read.includes(total.id) || total.readBy?.some((action) => action === id || action === origin);
      return counting.get(draft)?.get(total.id) ?? (isRead ? onStep(total, false) : []);
    });
    if (own.length > 0) draft.capability.totals = own;
  }
}

export function counts({ of }: Total, id: string): boolean {
  return of.some((pattern) => matchesGlob(pattern, id));
}

function onStep({ of: _, readBy: __, sum, ...total }: Total, isCounted: boolean): StepTotal {
  return { ...total, sum: isCounted ? sum : undefined, counts: isCounted };
}

function forFallback(total: StepTotal, replaced: Draft, fallback: Draft, problems: Problems): StepTotal {
  const bindings = bindingsForFallback(factsReadByTotal(total), replaced, fallback);
  if (bindings === undefined) return total;
  const inherited = bindings === "unfit" ? undefined : rebindTotal(total, bindings);
  if (inherited === undefined) reportUninherited(`the total "${total.id}"`, replaced, fallback, problems);
  return inherited ?? total;
}

export function rebindTotal(total: StepTotal, bindings: Bindings): StepTotal | undefined {
  const [sum, by] = [total.sum, total.by].map((source) => source && rebind(source, bindings));
  return (total.sum && !sum) || (total.by && !by) ? undefined : { ...total, sum, by };
}

export function factsReadByTotal({ sum, by }: Pick<Total, "sum" | "by">): readonly string[] {
  return [sum, by].flatMap((source) => (source === undefined ? [] : factsOf(source)));
}

export function totalsReadBy({ expression, message = "" }: Constraint): readonly string[] {
  const compiled = [
    compileSnippet({ form: "expression", source: expression }),
    compileSnippet({ form: "template", source: message }),
  ];
  return compiled.flatMap((each) => (each instanceof ExpressionError ? [] : each.totals));
}
