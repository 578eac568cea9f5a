import type { Migration } from "./migration.js";

/** With it, events may come in parts. */
export const longRuns: Migration = {
  name: "long-runs-1",
  statements: ({ serial, text }) => [
    "ALTER TABLE runs ADD COLUMN deaths BIGINT NOT NULL DEFAULT 0",
    // Finding what is due then steps over no run that sleeps. A run that never loses its owner never enters it.
    `CREATE INDEX runs_by_due_time ON runs ((CASE WHEN requests > 0 THEN 0 ELSE COALESCE(wake_at, 0) END))
      WHERE owner IS NULL AND (status || '' = 'RUNNING' OR (status || '' = 'PAUSED' AND wake_at IS NOT NULL))`,
    `CREATE TABLE unindexed_answers (
      id ${serial}, tenant ${text} NOT NULL, run BIGINT NOT NULL, gate BIGINT NOT NULL, position BIGINT NOT NULL,
      kind ${text} NOT NULL, approver ${text} NOT NULL, after_step ${text} NOT NULL)`,
  ],
};
