import { groupBy } from "../../model/multimap.js";
import type { Service } from "../../model/service.js";
import { kindOf } from "../schema/handlers/index.js";
import { expressionsAt, readsVariable, type Snippet } from "../snippet.js";
import { type Bindings, type Draft, distinct } from "./draft.js";
import { allOf, handlersOf, readsOf, type Snippets, snippetsOf } from "./reads.js";
import { throughBindings } from "./rebind.js";
import { serviceSnippets } from "./services.js";

/** Works out what each capability needs, once its guards are known. Drafts come after those that they use. */
export function finishDrafts(drafts: ReadonlyMap<string, Draft>, services: readonly Service[]): void {
  const personalServices = new Set(services.filter(isPersonal).map(({ id }) => id));
  for (const draft of drafts.values()) {
    const snippets = snippetsOf(draft.capability);
    const { guards, totals } = draft.capability;
    const isPlain = snippets === undefined && draft.base === undefined && guards.length === 0 && totals === undefined;
    if (!isPlain || draft.optional.length > 0) deriveFacts(draft, snippets);
    draft.capability.readsPrincipal = readsPrincipal(draft, snippets, personalServices);
  }
  orderAfterAliases(drafts);
}

function deriveFacts(draft: Draft, snippets: Snippets | undefined): void {
  const { capability, declared, bindings } = draft;
  const reads = readsOf(draft, snippets);
  const optional = new Set(draft.optional);
  const required = reads.all.filter((name) => !optional.has(name));
  // An outer fact is optional only if an alias says so: its name may equal that of an optional inner one by chance.
  const outerOptional = new Set(
    draft.optional.filter((name) => !capability.inputs.includes(name) || declared.optional?.includes(name)),
  );
  const needs = new Set(throughBindings(required, bindings).filter((name) => !outerOptional.has(name)));
  capability.needs = [...needs];
  capability.optional = distinct(throughBindings(reads.all, bindings)).filter((name) => !needs.has(name));
  capability.callFacts = distinct(throughBindings(reads.call, bindings));
  capability.guardFacts = distinct(throughBindings(reads.guard, bindings));
  if (reads.apartFromTotals !== undefined) {
    const own = throughBindings(reads.apartFromTotals, bindings);
    capability.totalFacts = capability.needs.filter((name) => !own.includes(name));
  }
  capability.with = bindings && only(bindings, reads.all);
}

function only(bindings: Bindings, names: readonly string[]): Bindings | undefined {
  const used = Object.entries(bindings).filter(([name]) => names.includes(name));
  return used.length === 0 ? undefined : Object.setPrototypeOf(Object.fromEntries(used), null);
}

function isPersonal(service: Service): boolean {
  return service.auth?.kind === "module" || mentionsPrincipal(serviceSnippets(service));
}

function mentionsPrincipal(snippets: readonly Snippet[]): boolean {
  return snippets.some((snippet) => readsVariable(snippet, "principal"));
}

function readsPrincipal(draft: Draft, snippets: Snippets | undefined, personalServices: ReadonlySet<string>): boolean {
  const { capability, declared, base } = draft;
  if (declared.readsPrincipal === true || base?.capability.readsPrincipal === true) return true;
  if (snippets === undefined && base === undefined) return false;
  const shapeResult = allOf(snippets).filter(({ path }) => !["summary", "context", "when"].includes(String(path[0])));
  if (mentionsPrincipal([...shapeResult, ...expressionsAt(capability.with, ["with"])])) return true;
  const handlers = handlersOf(capability).map(({ handler }) => handler);
  if (handlers.some((one) => "service" in one && one.service && personalServices.has(one.service))) return true;
  // Code is told who asks, and only its author can say that it takes no notice.
  return base === undefined && declared.readsPrincipal !== false && handlers.some((one) => kindOf(one).seesPrincipal);
}

/** To come after a capability is to come after its aliases too, unless one of them asks for the opposite. */
function orderAfterAliases(drafts: ReadonlyMap<string, Draft>): void {
  const aliases = groupBy(drafts.values(), ({ base, owner, capability }) =>
    base && !owner ? [capability.origin] : [],
  );
  if (aliases.size === 0) return;
  const ordered = [...drafts.values()].filter(({ capability }) => capability.after.length > 0);
  const declaredAfter = new Map(ordered.map(({ capability }) => [capability.id, capability.after]));
  for (const { capability } of ordered) {
    const alsoFirst = capability.after
      .filter((id) => id !== capability.origin)
      .flatMap((id) => aliases.get(id) ?? [])
      .map((alias) => alias.capability.id)
      .filter((id) => !declaredAfter.get(id)?.some((other) => other === capability.id || other === capability.origin));
    capability.after = distinct(capability.after, alsoFirst.sort());
  }
}
