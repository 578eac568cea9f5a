import type { Migration } from "./migration.js";

const ORDER = "decision, at, run, position, slot";

/** `DecisionRow` explains the columns. */
export const decisions: Migration = {
  name: "decisions-1",
  statements: ({ text, compact }) => [
    `CREATE TABLE decisions (
      run BIGINT NOT NULL, gate BIGINT NOT NULL, step ${text} NOT NULL, mark ${text} NOT NULL, approver ${text} NOT NULL,
      tenant ${text} NOT NULL, requester ${text} NOT NULL, capability ${text} NOT NULL, decision ${text} NOT NULL,
      at DOUBLE PRECISION NOT NULL, position BIGINT NOT NULL, slot BIGINT NOT NULL,
      answer BIGINT NOT NULL, closed BIGINT NOT NULL, voided BIGINT NOT NULL, excerpt ${text},
      PRIMARY KEY (run, gate, step, mark, approver)) ${compact}`,
    // Each has the decision before the time. A page of all decisions merges five short scans, and needs no index more.
    `CREATE INDEX decisions_by_approver ON decisions (tenant, approver, ${ORDER}, requester)`,
    `CREATE INDEX decisions_by_requester ON decisions (tenant, requester, ${ORDER}) WHERE answer = 0`,
    `CREATE INDEX decisions_by_capability ON decisions (tenant, capability, ${ORDER}) WHERE answer = 0`,
    // It holds only the approvers' copies, so a write that needs nobody does not pay for it.
    `CREATE INDEX decisions_by_both ON decisions (tenant, approver, requester, ${ORDER}) WHERE answer > 0`,

    // The tenant's runs up to this id were stored before there was an index, and are not in it yet.
    `CREATE TABLE unindexed_runs (tenant ${text} PRIMARY KEY, last BIGINT NOT NULL)`,
    "INSERT INTO unindexed_runs (tenant, last) SELECT tenant, MAX(id) FROM runs GROUP BY tenant",

    "ALTER TABLE runs ADD COLUMN unplanned BIGINT NOT NULL DEFAULT 0",
    `CREATE TABLE denial_counts (
      tenant ${text} NOT NULL, requester ${text} NOT NULL, since DOUBLE PRECISION NOT NULL, last_at DOUBLE PRECISION NOT NULL,
      seen BIGINT NOT NULL, folded BIGINT NOT NULL, sampled ${text} NOT NULL, PRIMARY KEY (tenant, requester))`,
    "CREATE INDEX denial_counts_folded ON denial_counts (tenant, last_at) WHERE folded > 0",
  ],
};
