import { randomUUID } from "node:crypto";
import { readCounter, type TaskMemory } from "../../learning/events/memory.js";
import type { LearnExportOptions } from "../../learning/options.js";
import { periodOf } from "../../learning/period.js";
import { analyse } from "../../learning/suggestions/analyse.js";
import type { ImprovementSuggestion } from "../../learning/suggestions/suggestion.js";
import { caughtUp, exportTasks } from "../../learning/task-memory.js";
import { summariseTasks } from "../../learning/tasks/summarise.js";
import type { Catalog } from "../../model/catalog.js";
import { type Operation, operationsByName, perform } from "../../operations/operation.js";
import type { Period } from "../../operations/period.js";
import { OPERATIONS, type RumoContext } from "../../rumo.js";

/** In events. On SQLite every run's commit waits while this many are summarised. */
const SUMMARY_STRIDE = 2000;
const EXPORT_PIECE_CHARACTERS = 256 * 1024;
const BY_NAME = new Map(operationsByName(OPERATIONS));
/** Left to themselves, these would summarise every new task in one long transaction. */
const NEED_SUMMARIES = ["learn.erase", "learn.report", "learn.mine"];

/** The work that grows with a tenant's history. Each method takes and gives plain data, so a thread can do it. */
export class Scans {
  private readonly exports = new Map<string, AsyncIterator<string>>();

  constructor(
    private readonly context: RumoContext,
    private readonly catalog: () => Catalog | undefined,
  ) {}

  /** Any operation that needs no catalog. */
  async perform({
    name,
    fields,
    tenant,
  }: {
    name: string;
    fields: Record<string, unknown>;
    tenant: string;
  }): Promise<unknown> {
    if (NEED_SUMMARIES.includes(name)) await this.summarised({ tenant });
    return perform(BY_NAME.get(name) as Operation, this.context, fields);
  }

  async analyze(options: Period & { tenant: string }): Promise<{ suggestions: ImprovementSuggestion[] }> {
    const period = periodOf(options);
    return { suggestions: await analyse(await this.summarised(options), period, this.catalog()) };
  }

  /** It changes whenever the tenant gains or loses a task. */
  async extent({ tenant }: { tenant: string }): Promise<string> {
    const { tables } = (await this.summarised({ tenant })).store;
    const sql = "SELECT COUNT(*) AS tasks FROM learning_tasks WHERE tenant = ?";
    const [counted] = await tables.select<{ tasks: number }>(sql, [tenant]);
    return `${await readCounter(tables, tenant, "events")} ${counted?.tasks}`;
  }

  /** Returns the export's id. Whoever opens one closes it. */
  async openExport(options: LearnExportOptions & { tenant: string }): Promise<string> {
    await this.summarised(options);
    const id = randomUUID();
    this.exports.set(id, exportTasks(this.context, options)[Symbol.asyncIterator]());
    return id;
  }

  /** The next piece of its text, which is empty only at the end. */
  async readExport({ id }: { id: string; tenant: string }): Promise<string> {
    let text = "";
    while (text.length < EXPORT_PIECE_CHARACTERS) {
      const next = await this.exports.get(id)?.next();
      if (next === undefined || next.done) break;
      text += next.value;
    }
    return text;
  }

  async closeExport({ id }: { id: string; tenant: string }): Promise<void> {
    this.exports.delete(id);
  }

  private async summarised({ tenant }: { tenant: string }): Promise<TaskMemory> {
    const memory = await caughtUp(this.context, { tenant });
    await summariseTasks(memory, SUMMARY_STRIDE);
    return memory;
  }
}

export type ScanName = keyof Scans;
export type ScanOptions<Name extends ScanName> = Parameters<Scans[Name]>[0];
export type ScanResult<Name extends ScanName> = Awaited<ReturnType<Scans[Name]>>;

export function performScan(scans: Scans, name: ScanName, options: unknown): Promise<unknown> {
  return scans[name](options as never);
}
