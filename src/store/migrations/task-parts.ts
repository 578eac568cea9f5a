import type { Migration } from "./migration.js";

/** No table changes, and earlier parts are read as they are. It keeps out a Rumo that would misread the shorter new ones. */
export const taskParts: Migration = { name: "task-memory-2", statements: () => [] };
