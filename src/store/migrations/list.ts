import { amendedCalls } from "./amended-calls.js";
import { calls } from "./calls.js";
import { decisions } from "./decisions.js";
import { grants } from "./grants.js";
import { journal } from "./journal.js";
import { keyedRequests } from "./keyed-requests.js";
import { longRuns } from "./long-runs.js";
import type { Migration } from "./migration.js";
import { packedJournal } from "./packed-journal.js";
import { pruning } from "./pruning.js";
import { refusals } from "./refusals.js";
import { releases } from "./releases.js";
import { taskMemory } from "./task-memory.js";
import { taskParts } from "./task-parts.js";
import { totals } from "./totals.js";
import { writeOrder } from "./write-order.js";

/** Applied in this order. Add new ones at the end. */
export const MIGRATIONS: readonly Migration[] = [
  journal,
  taskMemory,
  releases,
  writeOrder,
  refusals,
  keyedRequests,
  calls,
  totals,
  decisions,
  pruning,
  grants,
  amendedCalls,
  taskParts,
  longRuns,
  packedJournal,
];
