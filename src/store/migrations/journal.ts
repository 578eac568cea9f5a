import type { Migration } from "./migration.js";

const TIME = "DOUBLE PRECISION";

/** Other tables name a run by `runs.id`, which is short and rises, so that their new rows sit together. */
export const journal: Migration = {
  name: "journal-1",
  statements: ({ serial, text, compact }) => [
    `CREATE TABLE runs (
      id ${serial}, tenant ${text} NOT NULL, run_id ${text} NOT NULL,
      requester ${text} NOT NULL, goal_id ${text}, start_key ${text}, priority DOUBLE PRECISION NOT NULL,
      status ${text} NOT NULL, health ${text} NOT NULL, replans BIGINT NOT NULL,
      created_at ${TIME} NOT NULL, updated_at ${TIME} NOT NULL, position BIGINT NOT NULL, hash ${text} NOT NULL,
      epoch BIGINT NOT NULL, owner ${text}, lease_until ${TIME} NOT NULL, wake_at ${TIME},
      requests BIGINT NOT NULL, erased BIGINT NOT NULL)`,
    "CREATE UNIQUE INDEX runs_by_id ON runs (run_id, tenant)",
    "CREATE UNIQUE INDEX runs_by_key ON runs (tenant, start_key) WHERE start_key IS NOT NULL",
    // Only queries that repeat the condition use these. PostgreSQL, with no statistics yet, would
    // otherwise find one run by reading all of its tenant's.
    "CREATE INDEX runs_by_tenant ON runs (tenant, id) WHERE run_id <> ''",
    "CREATE INDEX runs_by_status ON runs (status, tenant, id) WHERE run_id <> ''",
    "CREATE INDEX runs_by_requester ON runs (tenant, requester, id) WHERE run_id <> ''",
    "CREATE INDEX runs_by_goal ON runs (tenant, goal_id, id) WHERE run_id <> ''",
    "CREATE INDEX runs_by_owner ON runs (owner) WHERE owner IS NOT NULL",

    // Not compact: an event or a value can be megabytes, which every search of a clustered key would read.
    `CREATE TABLE events (
      sequence ${serial}, tenant ${text} NOT NULL, run BIGINT NOT NULL, position BIGINT NOT NULL,
      epoch BIGINT NOT NULL, hash ${text} NOT NULL, body ${text} NOT NULL)`,
    "CREATE UNIQUE INDEX events_by_run ON events (run, position)",
    `CREATE TABLE run_values (
      tenant ${text} NOT NULL, run BIGINT NOT NULL, ref ${text} NOT NULL, body ${text}, PRIMARY KEY (run, ref))`,
    `CREATE TABLE documents (
      tenant ${text} NOT NULL, ref ${text} NOT NULL, body ${text} NOT NULL, PRIMARY KEY (tenant, ref))`,
    `CREATE TABLE requests (
      id ${serial}, tenant ${text} NOT NULL, run BIGINT NOT NULL, request_id ${text} NOT NULL, ref ${text} NOT NULL)`,
    "CREATE INDEX requests_by_run ON requests (run)",

    // In both queues `place` is 0 for what is held, and above that for what is awaited.
    `CREATE TABLE locks (
      tenant ${text} NOT NULL, resource ${text} NOT NULL, run BIGINT NOT NULL, place BIGINT NOT NULL,
      PRIMARY KEY (run, resource)) ${compact}`,
    "CREATE INDEX locks_by_resource ON locks (tenant, resource, place)",
    `CREATE TABLE pool_units (
      tenant ${text} NOT NULL, pool ${text} NOT NULL, run BIGINT NOT NULL, ticket ${text} NOT NULL,
      units DOUBLE PRECISION NOT NULL, place BIGINT NOT NULL, PRIMARY KEY (run, ticket, pool)) ${compact}`,
    "CREATE INDEX pool_units_by_pool ON pool_units (pool, place)",
    // The last write of each resource, and when a run other than that one last wrote it.
    `CREATE TABLE resource_writes (
      tenant ${text} NOT NULL, resource ${text} NOT NULL, run BIGINT NOT NULL,
      written_at ${TIME} NOT NULL, other_at ${TIME} NOT NULL, PRIMARY KEY (tenant, resource)) ${compact}`,

    `CREATE TABLE evidence (
      id ${serial}, tenant ${text} NOT NULL, anchor ${text} NOT NULL, fact ${text} NOT NULL, source ${text} NOT NULL,
      run BIGINT NOT NULL, body ${text} NOT NULL, ref ${text} NOT NULL,
      observed_at ${TIME} NOT NULL, expires_at ${TIME} NOT NULL)`,
    "CREATE UNIQUE INDEX evidence_by_anchor ON evidence (tenant, anchor, fact, source)",
    "CREATE INDEX evidence_by_run ON evidence (run)",
    `CREATE TABLE evidence_tags (
      tenant ${text} NOT NULL, evidence BIGINT NOT NULL REFERENCES evidence (id) ON DELETE CASCADE,
      tag ${text} NOT NULL, digest ${text} NOT NULL, PRIMARY KEY (evidence, tag, digest)) ${compact}`,
    "CREATE INDEX evidence_tags_by_tag ON evidence_tags (tenant, tag)",

    `CREATE TABLE tenants (tenant ${text} PRIMARY KEY, secret ${text} NOT NULL)`,
    `CREATE TABLE records (
      tenant ${text} NOT NULL, kind ${text} NOT NULL, id ${text} NOT NULL, revision BIGINT NOT NULL, body ${text} NOT NULL,
      PRIMARY KEY (tenant, kind, id))`,
  ],
};
