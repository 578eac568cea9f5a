import { realpathSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import { isRecord } from "../../model/facts.js";
import type { Document, Place } from "../place.js";
import type { Problems } from "../problems.js";
import { catalogDigits, type Rewritten } from "./catalog-digits.js";
import { importCatalog, locateInModule } from "./module.js";
import { readText } from "./text.js";
import { Unreadable } from "./unreadable.js";

interface Visit {
  document: Document;
  /** The file's real path, by which a second route to it is recognised. */
  identity: string | undefined;
  includes: Iterator<{ file: string; place: Place }>;
}

export interface Documents {
  /** Each included file comes before the one that includes it, and only once. */
  documents: Document[];
  /** False if a file could not be read, so that names which seem unknown may be declared there. */
  complete: boolean;
}

/** Reads a catalog and everything that it includes. */
export async function readDocuments(source: unknown, problems: Problems): Promise<Documents> {
  const root =
    typeof source === "string"
      ? await readDocument(resolve(source), problems)
      : { folder: process.cwd(), data: source, locate: () => undefined };
  if (root === undefined) return { documents: [], complete: false };

  const result: Documents = { documents: [], complete: true };
  const trail = [visitOf(root)];
  const seen = new Set(trail.map((visit) => visit.identity));
  for (let visit = trail.at(-1); visit !== undefined; visit = trail.at(-1)) {
    const next = visit.includes.next();
    if (next.done) {
      result.documents.push(visit.document);
      trail.pop();
      continue;
    }
    const { file, place } = next.value;
    const identity = identityOf(file);
    if (!seen.has(identity)) {
      seen.add(identity);
      const document = await readDocument(file, problems, place);
      if (document === undefined) result.complete = false;
      else trail.push(visitOf(document));
    } else if (trail.some((open) => open.identity === identity)) {
      problems.error("INCLUDE_CYCLE", place, `${file} includes itself.`, "Move what the files share to a third one.");
    }
  }
  return result;
}

function visitOf(document: Document): Visit {
  const include = isRecord(document.data) ? document.data.include : undefined;
  const includes = [include].flat().flatMap((path: unknown, index) => {
    if (typeof path !== "string" || path === "") return [];
    return [{ file: resolve(document.folder, path), place: { document, path: ["include", index] } }];
  });
  return { document, identity: document.file && identityOf(document.file), includes: includes.values() };
}

function identityOf(file: string): string {
  try {
    return realpathSync(file);
  } catch {
    return file;
  }
}

async function readDocument(file: string, problems: Problems, includedAt?: Place): Promise<Document | undefined> {
  function report({ code, message, hint, position }: Unreadable): void {
    problems.add({ code, message, file, ...position, hint });
  }
  try {
    const text = readText(file);
    const folder = dirname(file);
    const extension = extname(file).toLowerCase();
    if (/^\.[cm]?[jt]s$/.test(extension)) {
      const data = await importCatalog(file, text);
      return { file, folder, data, locate: (path) => locateInModule(text, data, path) };
    }
    const rewritten: Rewritten[] = [];
    const parse =
      extension === ".json" ? (await import("./json.js")).parseJsonFile : (await import("./yaml.js")).parseYaml;
    const { locatorOf } = await import("./outline.js");
    const { data, repeats } = parse(
      text,
      catalogDigits((found) => rewritten.push(found)),
    );
    repeats.forEach(report);
    const document = { file, folder, data, ...locatorOf(text) };
    for (const { severity, path, message, hint } of rewritten) {
      problems[severity === "error" ? "error" : "warn"]("NUMBER_REWRITTEN", { document, path }, message, hint);
    }
    return document;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    if (includedAt && error.code === "FILE_NOT_FOUND")
      problems.error(error.code, includedAt, error.message, error.hint);
    else report(error);
    return undefined;
  }
}
