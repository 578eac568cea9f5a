import type { Migration } from "./migration.js";

export const totals: Migration = { name: "totals-1", statements: () => [] };
