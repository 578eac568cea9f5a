import { mergeEntry } from "../../catalog/checks/first-pages.js";
import { type ImportOptions, type ImportResult, Warnings } from "../imported.js";
import { prefixOf, sourceName } from "../names.js";
import { withYaml } from "../print.js";
import { capabilityOf } from "./capability.js";
import { Chains } from "./chains.js";
import { ApiDocument, recordOf } from "./document.js";
import { FactNames } from "./fact-names.js";
import { factsOf } from "./facts.js";
import { operationsOf, warnOfIncomingCalls } from "./operations.js";
import { warnOfPaging } from "./paging.js";
import { type ApiRequest, requestOf } from "./request.js";
import { narrowed, type Selection, selectedIds } from "./selection.js";
import { ServiceBuilder } from "./services.js";

export interface OpenApiImportOptions extends ImportOptions, Selection {
  /** The security scheme to use where an operation offers several. Default: the first that is supported. */
  auth?: string;
}

/** Reads local files only: it fetches no reference and calls no server. */
export function importOpenApi(file: string, options: OpenApiImportOptions): ImportResult {
  const prefix = prefixOf(options);
  const warnings = new Warnings();
  const document = new ApiDocument(file, warnings);
  const { title } = recordOf(document.root.info);
  const name = sourceName(options.name ?? options.prefix, title, "api");

  const operations = operationsOf(document, prefix);
  const selected = selectedIds(operations, options, prefix);
  if (selected === undefined) warnOfIncomingCalls(document);
  const services = new ServiceBuilder(document, name, options.auth, operations);
  // Names and chains depend on every operation, so the whole is imported even where a few are wanted.
  const requests = operations.map((each) => warnings.about(each.id, () => requestOf(each, document, services)));
  if (requests.length === 0) warnings.add("NOTHING_IMPORTED", "The document has no operations under `paths`.");

  const chains = new Chains(requests, document);
  const provisions = new Map(
    requests.map((request) => [request, warnings.about(request.operation.id, () => chains.provisionsOf(request))]),
  );
  const chained = new Set([...provisions.values()].flatMap((each) => [...each.keys()]));
  const names = new FactNames(requests, chained, prefix);
  const catalog = {
    services: services.services,
    capabilities: [...provisions].map(([request, provided]) => capabilityOf(request, provided, names, name)),
    facts: factsOf(requests, names, chained, document),
  };
  const heading = [`${typeof title === "string" ? title : name}, imported by \`rumo import openapi\`.`];
  const notes = new Map(requests.map((request) => [request.operation.id, notesOn(request, names)]));
  const whole = { catalog, environment: services.environment };
  const wanted = selected === undefined ? whole : narrowed(whole, selected);
  const kept = requests.filter(({ operation }) => selected?.has(operation.id) ?? true);
  warnOfPaging(
    kept.flatMap(({ operation: { id, aka }, paged }) => (paged ? [[aka ?? id, paged] as const] : [])),
    warnings,
  );
  const subjects = selected && new Set([...selected, ...wanted.catalog.facts.map(({ id }) => id)]);
  return withYaml({ ...wanted, warnings: warnings.list(subjects) }, { heading, notes });
}

/** The comments above a capability. */
function notesOn(request: ApiRequest, names: FactNames): string[] {
  const { operation, parameters, paged } = request;
  const readable = (name: string): string => names.akas.get(name) ?? name;
  const targets = names.renamedIn(request).map(([own, shared]) => `${readable(own)}, not ${readable(shared)}`);
  const hashed = parameters.map((each) => names.of(operation, each)).filter((name) => names.akas.has(name));
  return [
    ...hashed.map((name) => `Write ${readable(name)} for ${name}.`),
    ...(targets.length > 0 ? [`No read may choose its target, so it takes ${targets.join("; ")}.`] : []),
    ...(paged === undefined ? [] : [mergeEntry(operation.aka ?? operation.id, paged)]),
  ];
}
