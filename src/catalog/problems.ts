import type { Diagnostic } from "../model/diagnostic.js";
import { suggestion } from "../model/nearest.js";
import { type Document, formatPath, type Place } from "./place.js";

/** Errors listed, and warnings too. The rest are counted. */
export const MAX_DIAGNOSTICS = 1000;

/** Names compared in all, so that many mistakes in a large catalog do not take quadratic time. */
const SUGGESTION_BUDGET = 1_000_000;

type Severity = "error" | "warning";

/** Collects what is wrong with a catalog, so that one pass reports it all. */
export class Problems {
  private readonly listed: Diagnostic[] = [];
  private readonly counts = { error: 0, warning: 0 };
  private compared = 0;
  private readonly unused = new Map<Document, Set<string>>();
  /** By id, the readable spellings that the catalog is free to write. A hint offers those. */
  readonly spellings = new Map<string, string>();
  /** How many warnings were left out for being about an unused entry. */
  leftOut = 0;

  /** With `all`, no warning is left out. */
  constructor(private readonly all = false) {}

  get hasErrors(): boolean {
    return this.counts.error > 0;
  }

  error(code: string, place: Place, message: string, hint: string): void {
    this.report("error", code, place, message, hint);
  }

  warn(code: string, place: Place, message: string, hint: string): void {
    if (this.unused.get(place.document)?.has(formatPath(place.path.slice(0, 2)))) this.leftOut++;
    else this.report("warning", code, place, message, hint);
  }

  /** From now on, warnings about these entries are only counted. */
  leaveOut(entries: readonly Place[]): void {
    for (const { document, path } of this.all ? [] : entries) {
      this.unused.set(document, (this.unused.get(document) ?? new Set<string>()).add(formatPath(path)));
    }
  }

  /** Adds a diagnostic that has its place already. */
  add(diagnostic: Diagnostic): void {
    const severity = diagnostic.severity ?? "error";
    if (++this.counts[severity] <= MAX_DIAGNOSTICS) this.listed.push({ ...diagnostic, severity });
  }

  suggest(name: string, known: Iterable<string>): string {
    if (this.compared > SUGGESTION_BUDGET) return "Check its spelling, or declare it.";
    const names = [...known];
    this.compared += names.length;
    return suggestion(name, names);
  }

  /** Errors first, each group in order of file and line. */
  diagnostics(): Diagnostic[] {
    return (["error", "warning"] as const).flatMap((severity) => {
      const group = this.listed.filter((diagnostic) => diagnostic.severity === severity).sort(byPlace);
      const unlisted = this.counts[severity] - group.length;
      if (unlisted === 0) return group;
      const message = `${unlisted} more ${severity}s are not listed.`;
      return [...group, { code: "TOO_MANY_PROBLEMS", severity, message, hint: "Mend these and check again." }];
    });
  }

  private report(severity: Severity, code: string, place: Place, text: string, hint: string): void {
    const { document, path, subject } = place;
    const message = `${subject ?? "Catalog"}: ${text}`;
    const file = document.file === undefined ? {} : { file: document.file };
    const where = path.length === 0 ? {} : { path: formatPath(path) };
    const readable = hint.replace(/(?<=")[^" ]+(?=")/g, (name) => this.spellings.get(name) ?? name);
    this.add({ code, severity, message, ...file, ...document.locate(path), ...where, hint: readable });
  }
}

function byPlace(a: Diagnostic, b: Diagnostic): number {
  if (a.file !== b.file) return (a.file ?? "") < (b.file ?? "") ? -1 : 1;
  return (a.line ?? 0) - (b.line ?? 0);
}
