import type { Migration } from "./migration.js";

/** `store/packing` explains the rows that this allows. Those stored before it stay as they are. */
export const packedJournal: Migration = {
  name: "journal-2",
  statements: ({ text }) => [
    "ALTER TABLE events ADD COLUMN earlier BIGINT NOT NULL DEFAULT 0",
    // A process that had the store open before can then neither read a run nor record a write, so it sends none.
    "ALTER TABLE events RENAME COLUMN epoch TO owner_epoch",
    `CREATE TABLE event_forms (
      tenant ${text} NOT NULL, id ${text} NOT NULL, body ${text} NOT NULL, PRIMARY KEY (tenant, id))`,
    // A mark is in the table and in each of its indexes, and need only tell one step's writes apart.
    "UPDATE decisions SET mark = substr(mark, 1, 13) WHERE mark LIKE 'sent %'",
  ],
};
