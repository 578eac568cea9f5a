import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { checkCatalog, loadCatalog } from "../../src/catalog/load.js";
import type { Capability } from "../../src/model/capability.js";
import type { Catalog } from "../../src/model/catalog.js";
import type { Diagnostic } from "../../src/model/diagnostic.js";

/** Writes the files to a folder that lasts for the test, and returns the path of the first. */
export function project(files: Record<string, string | Uint8Array>): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "rumo-catalog-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return join(folder, Object.keys(files)[0] ?? "");
}

export function loadYaml(text: string): Promise<Catalog> {
  return loadCatalog(project({ "rumo.yaml": text }));
}

export async function diagnose(content: string | Uint8Array, name = "rumo.yaml"): Promise<Diagnostic[]> {
  return (await checkCatalog(project({ [name]: content }))).diagnostics;
}

export async function errorCodes(text: string): Promise<string[]> {
  return (await diagnose(text)).filter(({ severity }) => severity === "error").map(({ code }) => code);
}

export function capabilityOf(catalog: Catalog, id: string): Capability {
  const found = catalog.capabilities.get(id);
  if (found === undefined) throw new Error(`No capability ${id}`);
  return found;
}
