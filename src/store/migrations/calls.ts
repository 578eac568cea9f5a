import type { Migration } from "./migration.js";

/** A run that an agent's call started is filed under it, in the commit that creates the run. */
export const calls: Migration = {
  name: "calls-1",
  statements: ({ text }) => [
    `ALTER TABLE runs ADD COLUMN tool ${text}`,
    `ALTER TABLE runs ADD COLUMN lane ${text}`,
    `ALTER TABLE runs ADD COLUMN series ${text}`,
    "ALTER TABLE runs ADD COLUMN ordinal BIGINT",
    "ALTER TABLE runs ADD COLUMN told_at DOUBLE PRECISION",
    `ALTER TABLE runs ADD COLUMN receipt ${text}`,
    "ALTER TABLE runs ADD COLUMN struck BIGINT NOT NULL DEFAULT 0",
    // Which tool these call, and in which scope, was not kept. An empty text stands for any.
    `UPDATE runs SET tool = '', lane = '' WHERE goal_id IS NULL
      AND status NOT IN ('COMPLETED', 'FAILED', 'CANCELLED')
      AND EXISTS (SELECT 1 FROM events WHERE run = runs.id AND position = 1 AND body LIKE '%["$tool",%')`,
    "CREATE UNIQUE INDEX runs_by_series ON runs (series, tenant, ordinal) WHERE series IS NOT NULL AND struck = 0",
    "CREATE INDEX runs_by_lane ON runs (lane, tenant) WHERE lane IS NOT NULL AND status IN ('RUNNING', 'REQUIRES_REVIEW')",
    "CREATE INDEX runs_by_tool ON runs (tool) WHERE tool IS NOT NULL AND status = 'RUNNING'",
  ],
};
