import { type Capability, isWrite } from "../../model/capability.js";
import { groupBy } from "../../model/multimap.js";
import type { Declarations } from "../build/declarations.js";
import type { Draft } from "../build/draft.js";
import { throughBindings } from "../build/rebind.js";
import { at, type Place } from "../place.js";
import type { Problems } from "../problems.js";
import { factsOf } from "../snippet.js";

/** What to add to a catalog so that a read marked `paged` reads every page. */
export function mergeEntry(id: string, paged: string | true): string {
  const entry = (keys: string): string => `{ merge: ${id}, run: { http: { ${keys} } } }`;
  if (paged === true)
    return `Its document does not say how to page it. Give it a \`next\`, or for one page: ${entry("next: false")}`;
  return `For every page, add the capability: ${entry(paged)}`;
}

/** Refuses an `each`, a guard or a `skipWhen` that rests on a read which is marked `paged` and has no `next`. */
export function checkFirstPages(
  declarations: Declarations,
  drafts: ReadonlyMap<string, Draft>,
  problems: Problems,
): void {
  const partial = factsOfFirstPages(declarations, drafts);
  if (partial.size === 0) return;
  const reported = new Set<string>();
  function refuse(facts: readonly string[], place: Place, what: string): void {
    const read = facts.map((name) => partial.get(name)).find((each) => each !== undefined);
    if (read === undefined || reported.size === reported.add(`${place.subject} ${read.id}`).size) return;
    const message = `${what} rests on "${read.id}", which reads only the first page of its list.`;
    const onePage = read.paged === true ? "" : " If one page is meant, set `next: false`.";
    problems.error("FIRST_PAGE_ONLY", place, message, mergeEntry(read.id, read.paged) + onePage);
  }

  for (const {
    value: { each },
    place,
  } of declarations.goals.values()) {
    if (each === undefined) continue;
    refuse(
      [each.in, ...Object.values(each.with ?? {}).flatMap((source) => factsOf(source))],
      at(place, "each"),
      "`each`",
    );
  }
  for (const { capability, bindings, place } of drafts.values()) {
    const outerFacts = (source: string): readonly string[] => throughBindings(factsOf(source), bindings);
    for (const { id, expression, hard } of capability.guards) {
      const declared = declarations.constraints.get(id)?.place;
      if (hard) refuse(outerFacts(expression), declared ? at(declared, "expression") : place, "the guard");
    }
    if (capability.skipWhen !== undefined) refuse(outerFacts(capability.skipWhen), at(place, "skipWhen"), "`skipWhen`");
  }
}

interface PagedRead {
  id: string;
  paged: string | true;
}

/** The facts that such a read provides, and those that other reads make of them. */
function factsOfFirstPages(declarations: Declarations, drafts: ReadonlyMap<string, Draft>): Map<string, PagedRead> {
  const reads = [...drafts.values()].map(({ capability }) => capability).filter((each) => !isWrite(each));
  const partial = new Map<string, PagedRead>();
  // A caller may give these instead, so only the run can tell where their values came from.
  const given = new Set([...declarations.goals.values()].flatMap(({ value }) => value.inputs ?? []));
  const mark = ({ provides }: Capability, read: PagedRead): void => {
    for (const name of provides) {
      if (!partial.has(name) && !given.has(name) && !declarations.facts.get(name)?.value.literal)
        partial.set(name, read);
    }
  };
  for (const read of reads) {
    const { run, origin } = read;
    if (run?.kind === "http" && run.paged && run.next === undefined) mark(read, { id: origin, paged: run.paged });
  }
  if (partial.size === 0) return partial;
  const readers = groupBy(reads, ({ needs }) => needs);
  // A map's iterator also visits what is added to it on the way.
  for (const [name, read] of partial) for (const reader of readers.get(name) ?? []) mark(reader, read);
  return partial;
}
