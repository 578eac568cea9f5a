import { randomUUID } from "node:crypto";
import { readCounter, type TaskMemory } from "../../learning/events/memory.js";
import { analyse } from "../../learning/suggestions/analyse.js";
import type { ImprovementSuggestion } from "../../learning/suggestions/suggestion.js";
import { openTaskMemory } from "../../learning/task-memory-operations.js";
import { type LearnExportOptions, type PeriodOptions, periodOf } from "../../learning/task-memory-options.js";
import { summariseTasks } from "../../learning/tasks/summarise.js";
import type { Catalog } from "../../model/catalog.js";
import { workspaceOf } from "../../operations/context.js";
import type { Rumo } from "../../rumo.js";

/** In events. On SQLite every run's commit waits while this many are summarised. */
const SUMMARY_STRIDE = 2000;
const EXPORT_PIECE_CHARACTERS = 256 * 1024;

type Learn = Rumo["learn"];
type OptionsOf<Method extends (options: never) => unknown> = Parameters<Method>[0] & { tenant: string };

/** The operations whose work grows with a tenant's history. Each takes and gives plain data, so a thread can do it. */
export class Scans {
  private readonly exports = new Map<string, AsyncIterator<string>>();

  constructor(
    private readonly rumo: Rumo,
    private readonly catalog: () => Catalog | undefined,
  ) {}

  metrics(options: OptionsOf<Rumo["metrics"]>): ReturnType<Rumo["metrics"]> {
    return this.rumo.metrics(options);
  }

  auditHead(options: OptionsOf<Rumo["auditHead"]>): ReturnType<Rumo["auditHead"]> {
    return this.rumo.auditHead(options);
  }

  auditVerify(options: OptionsOf<Rumo["auditVerify"]>): ReturnType<Rumo["auditVerify"]> {
    return this.rumo.auditVerify(options);
  }

  eraseRuns(options: OptionsOf<Rumo["erase"]>): ReturnType<Rumo["erase"]> {
    return this.rumo.erase(options);
  }

  async eraseTasks(options: OptionsOf<Learn["erase"]>): ReturnType<Learn["erase"]> {
    await this.summarised(options);
    return this.rumo.learn.erase(options);
  }

  retention(options: OptionsOf<Learn["retention"]>): ReturnType<Learn["retention"]> {
    return this.rumo.learn.retention(options);
  }

  async report(options: OptionsOf<Learn["report"]>): ReturnType<Learn["report"]> {
    await this.summarised(options);
    return this.rumo.learn.report(options);
  }

  async mine(options: OptionsOf<Learn["mine"]>): ReturnType<Learn["mine"]> {
    await this.summarised(options);
    return this.rumo.learn.mine(options);
  }

  task({ id, tenant }: { id: string; tenant: string }): ReturnType<Learn["task"]> {
    return this.rumo.learn.task(id, { tenant });
  }

  async analyze(options: PeriodOptions & { tenant: string }): Promise<{ suggestions: ImprovementSuggestion[] }> {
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
    this.exports.set(id, this.rumo.learn.export(options)[Symbol.asyncIterator]());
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
    const memory = await openTaskMemory(workspaceOf(this.rumo), { tenant });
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
