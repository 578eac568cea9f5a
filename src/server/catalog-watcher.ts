import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { filesBehind } from "../catalog/load.js";
import type { Catalogs } from "../engines/catalogs.js";
import { RumoError } from "../model/diagnostic.js";

/** How long a file that was just edited must hold still, when a call is waiting for it. */
const STILL_MS = 50;

/** Polls the catalog's files. Unlike notifications, that survives editors' renames and swapped mounts. */
export class CatalogWatcher {
  private loaded: string;
  private seen: string;
  /** The fault may be in a file that only the refused catalog names. */
  private suspects: string[] = [];

  constructor(
    private readonly catalogs: Catalogs,
    private readonly reload: () => Promise<unknown>,
  ) {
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
      await this.reload();
      this.suspects = [];
    } catch (error) {
      this.suspects = error instanceof RumoError ? error.diagnostics.flatMap(({ file }) => file ?? []) : [];
    }
  }

  /** Resolves once every edit so far is in force, or has been refused. */
  async catchUp(): Promise<void> {
    while (this.stamp() !== this.loaded) {
      this.seen = this.stamp();
      await sleep(STILL_MS);
      await this.look();
    }
    await this.catalogs.loaded();
  }

  private stamp(): string {
    const files = new Set([...filesBehind(this.catalogs.inForce.catalog), ...this.suspects]);
    const stamps = [...files].map((file) => {
      const status = statSync(file, { throwIfNoEntry: false });
      return [file, status?.ino, status?.size, status?.ctimeMs];
    });
    return JSON.stringify(stamps);
  }
}
