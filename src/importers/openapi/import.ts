import { type ImportOptions, type ImportResult, Warnings } from "../imported.js";
import { prefixOf, sourceName } from "../names.js";
import { withYaml } from "../print.js";
import { capabilityOf } from "./capability.js";
import { Chains } from "./chains.js";
import { ApiDocument, recordOf } from "./document.js";
import { FactNames } from "./fact-names.js";
import { factsOf } from "./facts.js";
import { operationsOf } from "./operations.js";
import { type ApiRequest, requestOf } from "./request.js";
import { ServiceBuilder } from "./services.js";

export interface OpenApiImportOptions extends ImportOptions {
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

  const services = new ServiceBuilder(document, name, options.auth);
  const requests = operationsOf(document, prefix).map((operation) => requestOf(operation, document, services));
  if (requests.length === 0) warnings.add("NOTHING_IMPORTED", "The document has no operations under `paths`.");

  const chains = new Chains(requests, document);
  const provisions = new Map(requests.map((request) => [request, chains.provisionsOf(request)]));
  const chained = new Set([...provisions.values()].flatMap((each) => [...each.keys()]));
  const names = new FactNames(requests, chained, prefix);
  const catalog = {
    services: services.services,
    capabilities: [...provisions].map(([request, provided]) => capabilityOf(request, provided, names, name)),
    facts: factsOf(requests, names, chained, document),
  };
  const heading = [`${typeof title === "string" ? title : name}, imported by \`rumo import openapi\`.`];
  const notes = targetNotes(requests, names);
  return withYaml({ catalog, environment: services.environment, warnings: warnings.list() }, { heading, notes });
}

function targetNotes(requests: readonly ApiRequest[], names: FactNames): Map<string, string> {
  const notes = new Map<string, string>();
  for (const request of requests) {
    const pairs = names.renamedIn(request).map(([own, shared]) => `${own}, not ${shared}`);
    if (pairs.length > 0)
      notes.set(request.operation.id, `No read may choose its target, so it takes ${pairs.join("; ")}.`);
  }
  return notes;
}
