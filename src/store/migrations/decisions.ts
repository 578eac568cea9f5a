import type { Migration } from "./migration.js";

export const decisions: Migration = { name: "decisions-1", statements: () => [] };
