import { readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import type { Catalog } from "../model/catalog.js";
import { sha256 } from "../model/digest.js";
import { isRecord } from "../model/facts.js";
import { CallError, unsent } from "./call-error.js";
import { describeThrown } from "./classify.js";

export interface ModuleReference {
  path: string;
  exportName: string;
}
export type ExportedFunction = (...parameters: unknown[]) => unknown;
type Exports = Readonly<Record<string, unknown>>;

/** Node keeps a module, or its failure, for ever under its URL. A URL that went wrong is never used again. */
const spoiledImports = new Map<string, number>();

/** Imports handler modules as they are at its creation, or not at all. Create it as soon as the catalog has loaded. */
export class ModuleLoader {
  readonly #pins = new Map<string, string | undefined>();
  readonly #imports = new Map<string, Promise<Exports>>();
  readonly #ready = new WeakMap<ModuleReference, ExportedFunction>();

  constructor(catalog: Catalog) {
    for (const { run, dryRun, batch } of catalog.capabilities.values()) {
      for (const handler of [run, dryRun, batch?.run]) if (handler?.kind === "module") this.#pin(handler);
    }
    for (const { auth } of catalog.services.values()) if (auth?.kind === "module") this.#pin(auth);
  }

  /** The function, if an earlier call has loaded it. */
  loaded(reference: ModuleReference): ExportedFunction | undefined {
    return this.#ready.get(reference);
  }

  async load(reference: ModuleReference): Promise<ExportedFunction> {
    const { path, exportName } = reference;
    const exports = await this.#exportsOf(path);
    // Node cannot always see the names that a CommonJS module exports.
    const found = exports[exportName] ?? ownProperty(exports.default, exportName);
    if (typeof found !== "function") {
      throw unsent(`The module ${basename(path)} exports no function named ${exportName}`, "SYSTEM_ERROR");
    }
    this.#ready.set(reference, found as ExportedFunction);
    return found as ExportedFunction;
  }

  #pin({ path }: ModuleReference): void {
    if (!this.#pins.has(path)) this.#pins.set(path, digestOfFile(path));
  }

  #exportsOf(path: string): Promise<Exports> {
    let exports = this.#imports.get(path);
    if (exports === undefined) {
      exports = importPinned(path, this.#pins.get(path));
      exports.catch(() => this.#imports.delete(path));
      this.#imports.set(path, exports);
    }
    return exports;
  }
}

async function importPinned(path: string, digest: string | undefined): Promise<Exports> {
  requireContent(path, digest);
  const pinned = `${pathToFileURL(path).href}?digest=${digest}`;
  const spoiled = spoiledImports.get(pinned) ?? 0;
  try {
    // CommonJS has a cache of its own, which ignores the query.
    delete createRequire(import.meta.url).cache[realpathSync(path)];
    const exports: Exports = await import(spoiled === 0 ? pinned : `${pinned}&try=${spoiled}`).catch((error) =>
      error?.code === "ERR_UNKNOWN_FILE_EXTENSION" && /\.[cm]?ts$/i.test(path)
        ? importTypeScript(path)
        : Promise.reject(error),
    );
    requireContent(path, digest);
    return exports;
  } catch (error) {
    spoiledImports.set(pinned, spoiled + 1);
    if (error instanceof CallError) throw error;
    throw unsent(`The module ${basename(path)} failed to import: ${describeThrown(error)}`, "SYSTEM_ERROR");
  }
}

/** For a Node.js that cannot do so itself. */
async function importTypeScript(path: string): Promise<Exports> {
  const { createJiti } = await import("jiti");
  return createJiti(path, { fsCache: false, interopDefault: false }).import(path);
}

function requireContent(path: string, digest: string | undefined): void {
  const current = digestOfFile(path);
  if (current === undefined) throw unsent(`The module ${basename(path)} cannot be read`, "SYSTEM_ERROR");
  if (current !== digest) {
    throw unsent(`The module ${basename(path)} changed after the catalog was loaded; load it again`, "SYSTEM_ERROR");
  }
}

function digestOfFile(path: string): string | undefined {
  try {
    return sha256(readFileSync(path));
  } catch {
    return undefined;
  }
}

function ownProperty(subject: unknown, name: string): unknown {
  return isRecord(subject) && Object.hasOwn(subject, name) ? subject[name] : undefined;
}
