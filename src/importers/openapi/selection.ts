import { matchesGlob } from "../../catalog/glob.js";
import { suggestion } from "../../model/nearest.js";
import type { ImportResult } from "../imported.js";
import { badOption } from "../names.js";
import { listOf } from "./document.js";
import type { Operation } from "./operations.js";

export interface Selection {
  /** Globs of the operations to import: by id, `operationId`, or method and path, as in `GET /pets/*`. */
  only?: string | readonly string[];
  /** Tags whose operations to import, beside those of `only`. */
  tags?: string | readonly string[];
}

/** The ids of the operations that were asked for, or undefined for all. Every filter must match something. */
export function selectedIds(
  operations: readonly Operation[],
  { only = [], tags = [] }: Selection,
  prefix: string,
): Set<string> | undefined {
  const namesOf = ({ id, aka = id, fields, method, path }: Operation): string[] => [
    ...[id, aka].flatMap((name) => [name, name.slice(prefix.length)]),
    String(fields.operationId ?? id),
    `${method} ${path}`,
  ];
  const tagsOf = ({ fields }: Operation): string[] => listOf(fields.tags).map(String);
  const matching = (filter: unknown, labelsOf: (operation: Operation) => string[], verb: string): string[] => {
    if (typeof filter !== "string") throw badOption("`only` and `tags` are lists of text.");
    const found = operations.filter((each) => labelsOf(each).some((label) => matchesGlob(filter, label)));
    if (found.length > 0) return found.map(({ id }) => id);
    const known = [...new Set(operations.flatMap(labelsOf))];
    throw badOption(`No operation ${verb} "${filter}". ${suggestion(filter, known)}`);
  };
  const ids = [
    ...[only].flat().flatMap((glob) => matching(glob, namesOf, "matches")),
    ...[tags].flat().flatMap((tag) => matching(tag, tagsOf, "has the tag")),
  ];
  return ids.length === 0 ? undefined : new Set(ids);
}

type Imported = Pick<ImportResult, "catalog" | "environment">;

/** These capabilities as the whole import has them, with the facts, services and variables that they use. */
export function narrowed({ catalog, environment }: Imported, ids: ReadonlySet<string>): Imported {
  const capabilities = catalog.capabilities.filter(({ id = "" }) => ids.has(id));
  const facts = new Set(
    capabilities.flatMap(({ requires, optional, provides }) => [requires, optional, provides].flat()),
  );
  const handlers = capabilities.flatMap(({ run }) => (typeof run === "object" ? (run.http ?? []) : []));
  const services = catalog.services?.filter(({ id }) => handlers.some(({ service }) => service === id));
  const variables = new Set(JSON.stringify([services, handlers]).match(/(?<=\benv\.)\w+/g));
  return {
    catalog: { services, capabilities, facts: catalog.facts.filter(({ id }) => facts.has(id)) },
    environment: environment.filter(({ name }) => variables.has(name)),
  };
}
