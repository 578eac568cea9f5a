import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Catalog } from "../model/catalog.js";
import type { Handler } from "../model/handler.js";
import type { McpServer } from "../model/mcp-handler.js";
import { memoise } from "../model/memoise.js";
import type { WorkerHandler } from "../model/worker.js";
import { filesBehind, isFile } from "./load.js";

const SCRIPT = /\.[cm]?[jt]sx?$/;
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'`](\.\.?\/[^"'`\n]*)["'`]/g;
const ENDINGS = ["", ".js", ".ts", ".mjs", ".cjs", ".json", "/index.js", "/index.ts"];
const PROGRAM = /\.(?:[cm]?[jt]sx?|sh|bash|py|rb|pl|php|ps1)$/;

/** The files that decide what a catalog allows and does: those it was read from, its programs, and what they import. */
export const ruleFilesOf = memoise(findRuleFiles);

function findRuleFiles(catalog: Catalog): readonly string[] {
  const handlers = [...catalog.capabilities.values()].flatMap(({ run, dryRun, batch }) => [run, dryRun, batch?.run]);
  const programs = [...handlers.flatMap(programsOf), ...[...catalog.servers.values()].flatMap(programsOfServer)];
  const files = new Set([...filesBehind(catalog), ...programs].map((file) => resolve(file)));
  for (const file of files) for (const imported of importsOf(file)) files.add(imported);
  const workers = handlers.filter((handler) => handler?.kind === "worker");
  return [...files, ...workers.flatMap(programsOfWorker)];
}

function programsOf(handler: Handler | undefined): string[] {
  if (handler?.kind === "mcp") return programsOfServer(handler);
  return handler !== undefined && "argv" in handler ? filesAmong(handler.argv, handler.cwd) : [];
}

function programsOfServer({ server }: { server: McpServer }): string[] {
  return "command" in server ? filesAmong(server.command, server.cwd) : [];
}

/** Only the programs and their scripts: what those are given or import may be just what the worker is to change. */
function programsOfWorker({ command, spec, folder }: WorkerHandler): string[] {
  const cwd = resolve(folder, String(spec.cwd));
  const declared = [spec.files].flat().map((file) => resolve(cwd, String(file)));
  const programs = [command, spec.validation as string[]].flatMap((words) => filesAmong(words.slice(0, 2), cwd));
  return programs.filter((file) => !declared.includes(file));
}

/** A program or its script counts even while it is missing, so that an agent cannot supply it. */
function filesAmong(words: readonly string[], cwd: string): string[] {
  const isProgram = (word: string, position: number): boolean =>
    position === 0 ? word.includes("/") : position === 1 && PROGRAM.test(word);
  return words
    .filter((word, position) => isProgram(word, position) || isFile(resolve(cwd, word)))
    .map((word) => resolve(cwd, word));
}

/** Every file that a relative import could mean, so that a new one cannot stand in for the real one. */
function importsOf(file: string): string[] {
  if (!SCRIPT.test(file) || !isFile(file)) return [];
  return [...readFileSync(file, "utf8").matchAll(RELATIVE_IMPORT)].flatMap(([, specifier = ""]) => {
    const path = resolve(dirname(file), specifier);
    const meanings = [...ENDINGS.map((ending) => path + ending), path.replace(/js$/, "ts")];
    return meanings.filter((each) => each !== path || SCRIPT.test(path) || isFile(path));
  });
}
