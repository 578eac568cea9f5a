import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { CatalogSource } from "../catalog/load.js";
import { createRumo, type Rumo } from "../rumo.js";
import { SafetySystem } from "./safety-system.js";

export const DEMO_CATALOG = fileURLToPath(new URL("../../examples/work-permit/rumo.yaml", import.meta.url));

/** A safety system, and Rumo on a database that goes when the stage closes. */
export interface Stage {
  system: SafetySystem;
  rumo: Rumo;
  /** Another catalog over the same system and database. */
  open(catalog: CatalogSource): Promise<Rumo>;
  close(): Promise<void>;
}

/** It is also removed when the process is stopped before `remove` can be called. */
export function temporaryFolder(): { path: string; remove(): void } {
  const path = mkdtempSync(join(tmpdir(), "rumo-demo-"));
  function remove(): void {
    process.off("exit", remove);
    rmSync(path, { recursive: true, force: true });
  }
  process.once("exit", remove);
  return { path, remove };
}

export async function openStage(): Promise<Stage> {
  const folder = temporaryFolder();
  const system = await SafetySystem.start({ slow: true });
  const opened: Rumo[] = [];

  async function open(catalog: CatalogSource): Promise<Rumo> {
    const rumo = await createRumo({ catalog, db: join(folder.path, "rumo.db"), env: { SST_URL: system.url } });
    opened.push(rumo);
    return rumo;
  }

  async function close(): Promise<void> {
    await Promise.all(opened.map((rumo) => rumo.close()));
    await system.close();
    folder.remove();
  }

  return { system, rumo: await open(DEMO_CATALOG), open, close };
}
