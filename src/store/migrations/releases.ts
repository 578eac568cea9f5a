import type { Migration } from "./migration.js";

/** One row for each task in the trial of a release. Its `task` is a keyed digest, and nothing in it names a user. */
export const releases: Migration = {
  name: "releases-1",
  statements: ({ text, compact }) => [
    `CREATE TABLE release_trials (
      tenant ${text} NOT NULL, release_id ${text} NOT NULL, round BIGINT NOT NULL, task ${text} NOT NULL,
      share DOUBLE PRECISION NOT NULL, treated BIGINT NOT NULL,
      failed BIGINT NOT NULL, corrected BIGINT NOT NULL, clarified BIGINT NOT NULL, replanned BIGINT NOT NULL,
      slow BIGINT NOT NULL, differs BIGINT NOT NULL, saved_ms DOUBLE PRECISION NOT NULL, duration_ms DOUBLE PRECISION,
      PRIMARY KEY (tenant, release_id, round, task)) ${compact}`,
  ],
};
