import type { Migration } from "./migration.js";

const TIME = "DOUBLE PRECISION";
const LISTS = {
  runs_by_tenant: "tenant, id",
  runs_by_status: "status, tenant, id",
  runs_by_requester: "tenant, requester, id",
  runs_by_goal: "tenant, goal_id, id",
};

/** `store/pruning.ts` says what is left of a pruned run, and why. */
export const pruning: Migration = {
  name: "pruning-1",
  statements: ({ serial, text }) => [
    // `tidied` is what `runs` was when the copies of their values elsewhere were last removed.
    `CREATE TABLE prunings (
      id ${serial}, tenant ${text} NOT NULL, pruned_at ${TIME} NOT NULL, pruned_by ${text} NOT NULL,
      ended_before ${TIME} NOT NULL, first_run BIGINT NOT NULL, runs BIGINT NOT NULL, tidied BIGINT NOT NULL)`,
    `CREATE TABLE pruned_runs (
      run ${serial}, tenant ${text} NOT NULL, requester_digest ${text} NOT NULL,
      ending ${text} NOT NULL, trail ${text} NOT NULL)`,
    "ALTER TABLE runs ADD COLUMN pruning BIGINT",
    "CREATE INDEX runs_by_pruning ON runs (tenant, id) WHERE pruning IS NOT NULL",
    // So that no list has to step over pruned runs.
    ...Object.entries(LISTS).flatMap(([name, columns]) => [
      `DROP INDEX ${name}`,
      `CREATE INDEX ${name} ON runs (${columns}) WHERE run_id <> '' AND pruning IS NULL`,
    ]),
  ],
};
