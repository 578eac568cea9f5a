import type { CatalogDefinition } from "../../src/catalog/definition.js";
import type { Queries } from "../../src/store/tables.js";

export const STEPS = 300;
export const RUNS = 100_000;

/** The earlier steps that a step needs. */
export const SHAPES = {
  layered: (step: number) => [step - 15, step - 19, step - 45],
  chain: (step: number) => [step - 1],
  fan: (step: number) => (step === 0 ? [] : [0]),
  tangled: (step: number) => [7919, 104_729, 1_299_709].map((prime) => prime % step),
} satisfies Record<string, (step: number) => number[]>;

/** Its one goal needs every one of its capabilities. */
export function largeCatalog(needs: (step: number) => number[]): CatalogDefinition {
  const facts = Array.from({ length: STEPS }, (_, step) => `f${step}`);
  const capabilities = facts.map((fact, step) => ({
    id: `make.${fact}`,
    requires: [...new Set(needs(step).flatMap((earlier) => facts[earlier] ?? []))],
    provides: [fact],
    run: { expr: "1" },
  }));
  return { capabilities, goals: [{ id: "all", achieve: facts }] };
}

/** Copies the first run's row, which is all that a list reads. Of the copies, only `copy-7` has failed. */
export async function copyRun(tables: Pick<Queries, "execute">): Promise<void> {
  const copied = `tenant, goal_id, priority, health, replans, created_at, updated_at, position, hash, epoch,
    lease_until, requests, erased`;
  await tables.execute(
    `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${RUNS})
      INSERT INTO runs (run_id, requester, status, ${copied})
      SELECT 'copy-' || n, 'user-' || (n % 1000), CASE n WHEN 7 THEN 'FAILED' ELSE 'COMPLETED' END, ${copied}
      FROM (SELECT * FROM runs LIMIT 1), numbers`,
  );
}
