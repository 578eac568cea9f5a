import { statSync } from "node:fs";
import { filesBehind } from "../catalog/load.js";
import { RumoError } from "../model/diagnostic.js";
import { describeError } from "./observe/log.js";
import type { Service } from "./service.js";

/** Reloads the catalog and logs what came of it. If it is broken this rejects, and the one in force stays. */
export async function reloadCatalog({ rumo, log, context }: Service): Promise<{ changed: boolean; version: string }> {
  try {
    const { changed } = await rumo.reload();
    const version = context.catalogs.inForce.catalog.digests.whole();
    if (changed) log.info({ version }, "catalog reloaded");
    return { changed, version };
  } catch (error) {
    const problems = error instanceof RumoError ? error.diagnostics : undefined;
    log.error({ error: describeError(error), problems }, "catalog refused; the one in force stays");
    throw error;
  }
}

/** Polls the catalog's files. Unlike notifications, that survives editors' renames and swapped mounts. */
export class CatalogWatcher {
  private readonly service: Service;
  private loaded: string;
  private seen: string;
  /** The fault may be in a file that only the refused catalog names. */
  private suspects: string[] = [];

  constructor(service: Service) {
    this.service = service;
    this.loaded = this.stamp();
    this.seen = this.loaded;
  }

  /** A change counts once it has held still between two looks: half a file may be a valid catalog with no guards. */
  async look(): Promise<void> {
    const stamp = this.stamp();
    const isStill = stamp === this.seen;
    this.seen = stamp;
    if (!isStill || stamp === this.loaded) return;
    this.loaded = stamp;
    try {
      await reloadCatalog(this.service);
      this.suspects = [];
    } catch (error) {
      this.suspects = error instanceof RumoError ? error.diagnostics.flatMap(({ file }) => file ?? []) : [];
    }
  }

  private stamp(): string {
    const files = new Set([...filesBehind(this.service.context.catalogs.inForce.catalog), ...this.suspects]);
    const stamps = [...files].map((file) => {
      const status = statSync(file, { throwIfNoEntry: false });
      return [file, status?.ino, status?.size, status?.ctimeMs];
    });
    return JSON.stringify(stamps);
  }
}
