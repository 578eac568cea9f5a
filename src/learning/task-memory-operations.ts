import { DEFAULT_TENANT } from "../model/principal.js";
import { tenantOf } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import { openStore } from "../store/open.js";
import type { Store } from "../store/store.js";
import type { BatchResult } from "./events/batch.js";
import { EventBuffer } from "./events/buffer.js";
import type { Erased } from "./events/erase.js";
import type { AgentOperationalEvent } from "./events/event.js";
import type { TaskMemory } from "./events/memory.js";
import type { ImportResult } from "./import/import.js";
import type { Mining } from "./mining/mine.js";
import type { LearningReport } from "./report/report.js";
import type * as Options from "./task-memory-options.js";
import type { TaskTrace } from "./tasks/trace.js";

export interface TaskMemoryOperations {
  /**
   * Returns at once and never throws: the event is stored in the background, under its own `tenantId`
   * unless one is given here. False if it could not be taken. Whatever is not kept is counted in the report.
   */
  record(event: AgentOperationalEvent, options?: Options.TenantOption): boolean;
  /** Resolves when all that was recorded is stored. Reading and `close` do this by themselves. */
  flush(): Promise<void>;
  /** Stores the events before it resolves, and says what is wrong with any that it refuses. */
  send(events: readonly AgentOperationalEvent[], options?: Options.TenantOption): Promise<BatchResult>;
  /** JSON Lines, CSV or XES, gzipped or not. */
  import(file: string, options?: Options.LearnImportOptions): Promise<ImportResult>;
  report(options?: Options.LearnReportOptions): Promise<LearningReport>;
  mine(options?: Options.LearnMineOptions): Promise<Mining>;
  /** By a task's id, or a run's. */
  task(taskId: string, options?: Options.TenantOption): Promise<TaskTrace>;
  /** The text of a file of the redacted events, in pieces. */
  export(options?: Options.LearnExportOptions): AsyncIterable<string>;
  /** `runs`: the subject's ended runs, whose values were erased too. */
  erase(options: Options.LearnEraseOptions): Promise<Erased & { runs: readonly string[] }>;
  /** Reads, or with `keepMs` sets, how long tasks are kept. Null is for ever. */
  retention(options?: Options.TenantOption & { keepMs?: number | null }): Promise<{ keepMs: number | null }>;
}

const BUFFERS = new WeakMap<Workspace, EventBuffer>();

let blankStore: Promise<Store> | undefined;

/** A run that never asks about task memory loads none of it. */
const load = () => import("./task-memory.js");

/** A tenant's task memory with all that is known in it: what was recorded, and what the journal holds. */
export async function openTaskMemory(workspace: Workspace, options?: Options.TenantOption): Promise<TaskMemory> {
  const tenant = tenantOf(options);
  await BUFFERS.get(workspace)?.flush();
  return (await load()).caughtUp(workspace, tenant);
}

/** Call it before the workspace closes. */
export async function closeTaskMemory(workspace: Workspace): Promise<void> {
  await BUFFERS.get(workspace)?.close();
}

export function taskMemoryOperations(workspace: Workspace): TaskMemoryOperations {
  const buffer = new EventBuffer(
    async (tenant, recorded) => (await load()).storeRecorded(workspace, tenant, recorded),
    (error) => workspace.report(error, { tenant: DEFAULT_TENANT, runId: "(task memory)" }),
  );
  BUFFERS.set(workspace, buffer);
  /** Looking back creates no database. Where there is none, it looks at a blank one. */
  const open = async (options?: Options.TenantOption): Promise<TaskMemory> => {
    await buffer.flush();
    if ((await workspace.memoryIfAny()) !== undefined) return openTaskMemory(workspace, options);
    blankStore ??= openStore(":memory:");
    return { store: await blankStore, tenant: tenantOf(options) };
  };

  return {
    record(event, options) {
      try {
        return buffer.add(tenantOf({ tenant: options?.tenant ?? event.tenantId }), event);
      } catch {
        return buffer.add(DEFAULT_TENANT, undefined);
      }
    },
    flush: () => buffer.flush(),
    send: async (events, options) => (await load()).send(workspace, tenantOf(options), events),
    import: async (file, options = {}) => (await load()).importLog(workspace, file, options),
    report: async (options = {}) => (await load()).reportOn(await open(options), options),
    mine: async (options = {}) => (await load()).mineTasks(await open(options), options),
    task: async (taskId, options) => (await load()).traceTask(await open(options), taskId),
    async *export(options = {}) {
      yield* (await load()).exportTasks(await open(options), options);
    },
    erase: async (options) => (await load()).erase(await open(options), options),
    retention: async (options = {}) => (await load()).retention(workspace, options),
  };
}
