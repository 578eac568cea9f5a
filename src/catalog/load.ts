import { statSync } from "node:fs";
import { resolve } from "node:path";
import { CATALOG_NAMES, type Catalog } from "../model/catalog.js";
import { type Diagnostic, RumoError } from "../model/diagnostic.js";
import { assemble } from "./assemble.js";
import { contentOf } from "./build/content.js";
import { type Declarations, declarationsOf } from "./build/declarations.js";
import type { CatalogDefinition } from "./definition.js";
import { Problems } from "./problems.js";
import { readDocuments } from "./reading/documents.js";
import { withReadableNames } from "./reading/readable-names.js";
import { withEffectsOfTools } from "./tools/effects.js";

/** The path of a YAML, JSON, JavaScript or TypeScript file, or an object of the same shape. */
export type CatalogSource = string | CatalogDefinition;

export interface CatalogCheck {
  valid: boolean;
  /** Errors, then warnings. */
  diagnostics: Diagnostic[];
  /** How many warnings were left out, for being about included capabilities that nothing uses. */
  leftOut: number;
  catalog?: Catalog;
}

export interface CheckOptions {
  /** Also warns of included capabilities that no goal reaches. */
  all?: boolean;
}

/** The declarations that reach a governed tool too. */
type SharedRules = Pick<Declarations, "constraints" | "facts" | "pools" | "tools" | "totals">;

const sources = new WeakMap<Catalog, { files: readonly string[]; rules: SharedRules }>();

/** Reports every problem in a catalog, and loads it if none is an error. */
export async function checkCatalog(source: CatalogSource, options: CheckOptions = {}): Promise<CatalogCheck> {
  const problems = new Problems(options.all);
  const { documents, complete } = await readDocuments(source, problems);
  const written = declarationsOf(withReadableNames(documents, problems), complete, problems);
  const declarations = withEffectsOfTools(written, problems);
  const content = await contentOf(declarations, problems);
  const diagnostics = problems.diagnostics();
  const { leftOut } = problems;
  if (problems.hasErrors) return { valid: false, diagnostics, leftOut };
  const catalog = assemble({ ...content, file: documents.at(-1)?.file }, diagnostics);
  const files = [...documents, ...content.policies].flatMap(({ file }) => file ?? []);
  const { constraints, facts, pools, tools, totals } = declarations;
  sources.set(catalog, {
    files: [...new Set([...files, ...Object.keys(content.modules)])],
    rules: { constraints, facts, pools, tools, totals },
  });
  return { valid: true, diagnostics, leftOut, catalog };
}

/** Every file that a catalog was read from: its own, those it includes, its policies and its modules. */
export function filesBehind(catalog: Catalog): readonly string[] {
  return sources.get(catalog)?.files ?? [];
}

export function rulesBehind(catalog: Catalog): SharedRules | undefined {
  return sources.get(catalog)?.rules;
}

export async function loadCatalog(source: CatalogSource): Promise<Catalog> {
  const { catalog, diagnostics } = await checkCatalog(source);
  if (catalog !== undefined) return catalog;
  throw invalidCatalog(diagnostics);
}

export function invalidCatalog(diagnostics: readonly Diagnostic[]): RumoError {
  const [first, ...others] = diagnostics.filter(({ severity }) => severity === "error");
  const place = [first?.file, first?.line].filter((part) => part !== undefined).join(":");
  const more = others.length === 0 ? "" : ` (and ${others.length} more)`;
  const message = `The catalog is invalid. ${place === "" ? "" : `${place}: `}${first?.message}${more}`;
  return new RumoError("invalid", "INVALID_CATALOG", message, diagnostics);
}

export function findCatalog(folder: string): string | undefined {
  return CATALOG_NAMES.map((name) => resolve(folder, name)).find(isFile);
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
