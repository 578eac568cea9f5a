import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...["docs", "examples"].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".md"))
      .map((file) => join(folder, file)),
  ),
];

export function textOf(page: string): string {
  return readFileSync(join(ROOT, page), "utf8");
}

/** A page's fenced blocks. `note` is what follows the language, such as `file=rumo.yaml`. */
export function blocksOf(page: string): ReturnType<typeof blocksIn> {
  return blocksIn(textOf(page));
}

export function blocksIn(text: string): { language: string; note: string; code: string }[] {
  const fences = text.matchAll(/^```(\w*) ?(.*)\n([\s\S]*?)^```$/gm);
  return [...fences].map(([, language = "", note = "", code = ""]) => ({ language, note, code }));
}

export function wordsOf(commandLine: string): string[] {
  return [...commandLine.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(
    ([, double, single, bare]) => double ?? single ?? bare ?? "",
  );
}
