import { resolve } from "node:path";
import { isRecord } from "../../model/facts.js";
import type { Document } from "../place.js";
import type { Problems } from "../problems.js";
import { isPlainObject } from "../schema/primitives.js";
import { readText } from "./text.js";

const SECTIONS = ["capabilities", "facts", "services"] as const;
type Section = (typeof SECTIONS)[number];

const HASHED = /^[\p{L}\p{N}_.-]+[_-][0-9a-f]{8}$/u;
const NAME = /[\p{L}\p{N}_.-]+/gu;
const ONE_NAME = /^[\p{L}\p{N}_.-]+$/u;
const PROSE = new Set(["aka", "description", "domain", "schema"]);

interface Spelling {
  section: Section;
  index: number;
  id: string;
  aka: string;
}

/**
 * An imported id that ends in a hash has a readable spelling, its `aka`. Where the catalog writes that, the file that
 * declares it is read with the `aka` in place of the id. So each thing has one name, in plans, inputs and outputs too,
 * and a catalog that does not use it is as it was. Only a hash makes a name safe to replace inside any text.
 */
export function withReadableNames(documents: readonly Document[], problems: Problems): readonly Document[] {
  const declared = documents.map((document) => spellingsIn(document, problems));
  if (declared.every((spellings) => spellings.length === 0)) return documents;
  const mentions = documents.map(mentionsIn);
  const ids = (section: Section): Set<unknown> =>
    new Set(documents.flatMap((document) => entriesOf(document, section).map(({ id }) => id)));
  const taken = { capabilities: ids("capabilities"), facts: ids("facts"), services: ids("services") };

  return documents.map((document, position) => {
    const renames = new Map<string, string>();
    for (const { section, index, id, aka } of declared[position] ?? []) {
      if (taken[section].has(aka)) continue;
      const writesId = mentions.some((each, other) => other !== position && each[section].has(id));
      const writesAka = mentions.some((each) => each[section].has(aka));
      if (!writesId) {
        (writesAka ? renames : problems.spellings).set(id, aka);
        // Beside the id, a fact of that name is the catalog's own, as in an alias that binds one to the other.
      } else if (writesAka && section !== "facts") {
        const message = `The catalog writes both "${id}" and "${aka}".`;
        problems.error(
          "TWO_SPELLINGS",
          { document, path: [section, index, "aka"] },
          message,
          `Write "${aka}" everywhere.`,
        );
      }
    }
    return declared[position]?.length ? { ...document, data: respelled(document, renames) } : document;
  });
}

function entriesOf({ data }: Document, section: string): Record<string, unknown>[] {
  const entries = isRecord(data) ? data[section] : undefined;
  return Array.isArray(entries) ? entries.map((entry) => (isRecord(entry) ? entry : {})) : [];
}

function spellingsIn(document: Document, problems: Problems): Spelling[] {
  return SECTIONS.flatMap((section) =>
    entriesOf(document, section).flatMap(({ id, aka }, index) => {
      if (typeof aka !== "string") return [];
      if (typeof id === "string" && HASHED.test(id) && ONE_NAME.test(aka)) return [{ section, index, id, aka }];
      const message = "`aka` is a plain name for an imported id that ends in a hash.";
      problems.error("INVALID_AKA", { document, path: [section, index, "aka"] }, message, "Remove it.");
      return [];
    }),
  );
}

/** The names that a file and its policy files may be using, by what they would name. */
function mentionsIn(document: Document): Record<Section, Set<string>> {
  const found = { capabilities: new Set<string>(), facts: new Set<string>(), services: new Set<string>() };
  const visit = (node: unknown, key?: string): void => {
    if (Array.isArray(node)) for (const each of node) visit(each, key);
    else if (isPlainObject(node)) {
      for (const [name, value] of Object.entries(node)) {
        if (!PROSE.has(name)) visit([name, value], name);
      }
    } else if (typeof node === "string") {
      if (key === "service") found.services.add(node);
      for (const name of node.match(NAME) ?? []) found.facts.add(name);
    }
  };
  visit([document.data, policyTextsOf(document)]);
  for (const name of found.facts) {
    // A capability is also named by its facts, such as `<id>.result`.
    for (let end = name.length; end > 0; end = name.lastIndexOf(".", end - 1))
      found.capabilities.add(name.slice(0, end));
  }
  return found;
}

function policyTextsOf({ data, folder }: Document): string[] {
  return [isRecord(data) ? data.policies : []].flat().flatMap((policy: unknown) => {
    const file = isRecord(policy) ? policy.file : undefined;
    try {
      return typeof file === "string" ? [readText(resolve(folder, file))] : [];
    } catch {
      // It is reported when the policies are read.
      return [];
    }
  });
}

function respelled(document: Document, renames: ReadonlyMap<string, string>): unknown {
  const rename = (name: string): string => {
    for (let end = name.length; end > 0; end = name.lastIndexOf(".", end - 1)) {
      const aka = renames.get(name.slice(0, end));
      if (aka !== undefined) return aka + name.slice(end);
    }
    return name;
  };
  const copy = (node: unknown): unknown => {
    if (typeof node === "string") return node.replace(NAME, rename);
    if (Array.isArray(node)) return node.map(copy);
    if (!isPlainObject(node)) return node;
    return Object.fromEntries(Object.entries(node).map(([key, value]) => [copy(key), copy(value)]));
  };
  const data = { ...((renames.size === 0 ? document.data : copy(document.data)) as Record<string, unknown>) };
  // A spelling is no part of what an entry means, nor of its digest.
  for (const section of SECTIONS) {
    const entries = data[section];
    if (Array.isArray(entries))
      data[section] = entries.map((entry) => (isRecord(entry) && "aka" in entry ? withoutAka(entry) : entry));
  }
  return data;
}

function withoutAka({ aka: _, ...entry }: Record<string, unknown>): unknown {
  return entry;
}
