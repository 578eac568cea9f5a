import type { Migration } from "./migration.js";

const TIME = "DOUBLE PRECISION";

/** Events are the truth. Tasks are summaries of them, and days are totals of the tasks: both can be made again. */
export const taskMemory: Migration = {
  name: "task-memory-1",
  statements: ({ serial, text, compact }) => [
    // A part holds the events of one task that arrived together: a row for each event would triple an import's time.
    // Like `run_values`, its rows are only appended or emptied, so that SQLite leaves no stray copy of erased text.
    `CREATE TABLE learning_parts (
      id ${serial}, tenant ${text} NOT NULL, sequence BIGINT NOT NULL, task_id ${text}, body ${text})`,
    "CREATE UNIQUE INDEX learning_parts_in_order ON learning_parts (tenant, sequence)",
    "CREATE INDEX learning_parts_by_task ON learning_parts (task_id, tenant) WHERE task_id IS NOT NULL",
    // Digests of event ids. `arrival` is the count of the tenant's events before the batch that brought one.
    `CREATE TABLE learning_seen (
      tenant ${text} NOT NULL, digest ${text} NOT NULL, arrival BIGINT NOT NULL,
      PRIMARY KEY (tenant, digest)) ${compact}`,
    // `through` is the sequence of the last part that the summary covers.
    `CREATE TABLE learning_tasks (
      tenant ${text} NOT NULL, task_id ${text} NOT NULL, started_at ${TIME} NOT NULL, ended_at ${TIME} NOT NULL,
      through BIGINT NOT NULL, summary ${text} NOT NULL, PRIMARY KEY (task_id, tenant))`,
    "CREATE INDEX learning_tasks_by_time ON learning_tasks (tenant, started_at, task_id)",
    `CREATE TABLE learning_days (
      tenant ${text} NOT NULL, day BIGINT NOT NULL, revision BIGINT NOT NULL, good_until ${TIME} NOT NULL,
      totals ${text}, PRIMARY KEY (tenant, day))`,
    `CREATE TABLE learning_counters (
      tenant ${text} NOT NULL, name ${text} NOT NULL, value BIGINT NOT NULL, PRIMARY KEY (tenant, name)) ${compact}`,
  ],
};
