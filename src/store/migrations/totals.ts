import type { Migration } from "./migration.js";

/** What rules remember: totals, the outside text that agents were given, and which runs a pause holds. */
export const totals: Migration = {
  name: "totals-1",
  statements: ({ text, compact }) => [
    // `used` is the sum of the tally's entries from `from_at` on. `run` and `ref` name the value that says what it is for.
    `CREATE TABLE tallies (
      tally ${text} PRIMARY KEY, tenant ${text} NOT NULL, total ${text} NOT NULL, used BIGINT NOT NULL,
      from_at DOUBLE PRECISION NOT NULL, last_at DOUBLE PRECISION NOT NULL, run BIGINT NOT NULL, ref ${text} NOT NULL) ${compact}`,
    "CREATE INDEX tallies_by_total ON tallies (tenant, total)",
    `CREATE TABLE total_entries (
      tally ${text} NOT NULL, at DOUBLE PRECISION NOT NULL, run BIGINT NOT NULL, step ${text} NOT NULL,
      amount BIGINT NOT NULL, tenant ${text} NOT NULL, PRIMARY KEY (tally, at, run, step)) ${compact}`,
    "CREATE INDEX total_entries_by_write ON total_entries (run, step)",

    `CREATE TABLE exposures (
      audience ${text} NOT NULL, source ${text} NOT NULL, tenant ${text} NOT NULL, at DOUBLE PRECISION NOT NULL,
      PRIMARY KEY (audience, source)) ${compact}`,

    "DROP INDEX runs_by_lane",
    `CREATE INDEX runs_by_lane ON runs (lane, tenant)
      WHERE lane IS NOT NULL AND status IN ('RUNNING', 'REQUIRES_REVIEW', 'PAUSED')`,
    "DROP INDEX runs_by_tool",
    "CREATE INDEX runs_by_tool ON runs (tool) WHERE tool IS NOT NULL AND status IN ('RUNNING', 'PAUSED')",
  ],
};
