import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadCatalog } from "../../dist/catalog/load.js";
import type { Objective } from "../../dist/model/goal.js";
import type { PlanningResult } from "../../dist/model/planning.js";
import { createPlanner } from "../../dist/planner/planner.js";
import { loadPolicy } from "../../dist/policy/engine.js";
import type { PlainCatalog } from "../../test/search/support/schedule-fault.js";
import { sharedPath } from "../../test/support/shared-data.js";

export interface PublicCatalog {
  name: string;
  plain: PlainCatalog;
  expected: { leastLatency: number; costAtLeastLatency?: number; leastCost?: number };
  /** Plans `main` within the default budget, on a planner whose cache is empty. */
  plan(objective?: Objective): { result: PlanningResult; ms: number };
}

/** The catalogs of one folder of public data, loaded one at a time. None if the folder is absent. */
export async function* publicCatalogs(folderName: string): AsyncGenerator<PublicCatalog> {
  const folder = sharedPath(`data/${folderName}`);
  if (!folder) return;
  const read = <Content>(file: string): Content => JSON.parse(readFileSync(join(folder, file), "utf8"));
  for (const [file, expected] of Object.entries(read<Record<string, PublicCatalog["expected"]>>("expected.json"))) {
    const catalog = await loadCatalog(join(folder, file));
    const policy = await loadPolicy(catalog.policies);
    const plan: PublicCatalog["plan"] = (objective) => {
      const principal = { tenant: "default", user: "local", roles: [] };
      const request = { goalId: "main", principal, now: 0, facts: {}, preferences: { objective } };
      const started = performance.now();
      const result = createPlanner(catalog, policy, () => performance.now()).plan(request);
      return { result, ms: performance.now() - started };
    };
    yield { name: file.replace(/\.json$/, ""), plain: read(file), expected, plan };
  }
}
