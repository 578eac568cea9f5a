import { isAbsolute, relative } from "node:path";
import type { Diagnostic, RumoError } from "../../model/diagnostic.js";
import { indent } from "../terminal/layout.js";
import { bold, cyan, dim, red, type Text, yellow } from "../terminal/text.js";

export function shortPath(file: string): string {
  const fromHere = relative(process.cwd(), file);
  return isAbsolute(file) && !fromHere.startsWith("..") ? fromHere : file;
}

function placeOf({ file, line, column, path }: Diagnostic): Text[] {
  if (file === undefined) return path === undefined ? [] : [dim("at ", path)];
  const place = [shortPath(file), line, line === undefined ? undefined : column].filter((part) => part !== undefined);
  return [[dim("at "), cyan(place.join(":")), path === undefined ? "" : dim("  ", path)]];
}

export function diagnosticView(diagnostic: Diagnostic): Text[] {
  const label = diagnostic.severity === "warning" ? yellow("warning") : red("error");
  const hint = diagnostic.hint === undefined ? [] : [[dim("hint: "), diagnostic.hint]];
  return [
    [bold(label, ": "), diagnostic.message, dim(`  [${diagnostic.code}]`)],
    ...indent([...placeOf(diagnostic), ...hint]),
  ];
}

export function errorView(error: RumoError): Text[] {
  const [first, ...others] = error.diagnostics;
  if (first === undefined) return diagnosticView({ code: error.code, message: error.message });
  if (others.length === 0 && error.message.includes(first.message)) return diagnosticView(first);
  return [...error.diagnostics.flatMap((diagnostic) => [...diagnosticView(diagnostic), ""]), bold(error.message)];
}
