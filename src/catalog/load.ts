import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Catalog } from "../model/catalog.js";
import { type Diagnostic, RumoError } from "../model/diagnostic.js";
import { assemble, contentBehind } from "./assemble.js";
import { contentOf } from "./build/content.js";
import { declarationsOf } from "./build/declarations.js";
import type { CatalogDefinition } from "./definition.js";
import { Problems } from "./problems.js";
import { readDocuments } from "./reading/documents.js";

/** The path of a YAML, JSON, JavaScript or TypeScript file, or an object of the same shape. */
export type CatalogSource = string | CatalogDefinition;

export interface CatalogCheck {
  valid: boolean;
  /** Errors, then warnings. */
  diagnostics: Diagnostic[];
  catalog?: Catalog;
}

const sources = new WeakMap<Catalog, readonly string[]>();

/** Reports every problem in a catalog, and loads it if none is an error. */
export async function checkCatalog(source: CatalogSource): Promise<CatalogCheck> {
  const problems = new Problems();
  const { documents, complete } = await readDocuments(source, problems);
  const content = await contentOf(declarationsOf(documents, complete, problems), problems);
  const diagnostics = problems.diagnostics();
  if (problems.hasErrors) return { valid: false, diagnostics };
  const catalog = assemble({ ...content, file: documents.at(-1)?.file }, diagnostics);
  const files = [...documents, ...content.policies].flatMap(({ file }) => file ?? []);
  sources.set(catalog, [...new Set([...files, ...Object.keys(content.modules)])]);
  return { valid: true, diagnostics, catalog };
}

/** Every file that a catalog was read from: its own, those it includes, its policies and its modules. */
export function filesBehind(catalog: Catalog): readonly string[] {
  return sources.get(catalog) ?? [];
}

/** The same catalog, as if it had been read from `file`, which it includes. */
export function attributedTo(catalog: Catalog, file: string): Catalog {
  const attributed = assemble({ ...contentBehind(catalog), file }, catalog.warnings);
  sources.set(attributed, filesBehind(catalog));
  return attributed;
}

export async function loadCatalog(source: CatalogSource): Promise<Catalog> {
  const { catalog, diagnostics } = await checkCatalog(source);
  if (catalog !== undefined) return catalog;
  throw new RumoError("invalid", "INVALID_CATALOG", summarise(diagnostics), diagnostics);
}

function summarise(diagnostics: readonly Diagnostic[]): string {
  const [first, ...others] = diagnostics.filter(({ severity }) => severity === "error");
  const place = [first?.file, first?.line].filter((part) => part !== undefined).join(":");
  const more = others.length === 0 ? "" : ` (and ${others.length} more)`;
  return `The catalog is invalid. ${place === "" ? "" : `${place}: `}${first?.message}${more}`;
}

/** Only data files: a module runs code, so it is loaded only when it is named. */
const DEFAULT_NAMES = ["rumo.yaml", "rumo.yml", "rumo.json"];

export function findCatalog(folder: string): string | undefined {
  return DEFAULT_NAMES.map((name) => resolve(folder, name)).find(isFile);
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
