import { describe, expect, onTestFinished } from "vitest";
import type { CatalogDefinition, Rumo } from "../../src/index.js";
import { describeCluster, work } from "../cluster/harness.js";
import { open, tempDb } from "../runs/harness.js";

export type OpenRumo = (catalog: object) => Promise<Rumo>;

/** Runs the same scenarios on each engine. */
export function describeEngines(title: string, body: (openRumo: OpenRumo) => void): void {
  describe(`${title} on the local engine`, () => body((catalog) => open(catalog, { db: tempDb() })));

  describeCluster(`${title} on Temporal`, (newCluster) =>
    body(async (catalog) => {
      const cluster = await newCluster();
      await work({ ...cluster, catalog: catalog as CatalogDefinition });
      const rumo = await open(catalog, cluster);
      const startedHere: string[] = [];
      rumo.subscribe((event) => event.type === "PLAN_STEP_STARTED" && startedHere.push(event.capabilityId));
      onTestFinished(() => expect(startedHere, "steps that were not left to a worker").toEqual([]));
      return rumo;
    }),
  );
}
