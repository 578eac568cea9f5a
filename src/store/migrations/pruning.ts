import type { Migration } from "./migration.js";

export const pruning: Migration = { name: "pruning-1", statements: () => [] };
