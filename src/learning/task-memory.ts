import { RumoError } from "../model/diagnostic.js";
import type { Context } from "../operations/context.js";
import type { Identity } from "../operations/identity.js";
import { invalidOption, tenantOf } from "../operations/identity.js";
import { openStore } from "../store/open.js";
import type { Store } from "../store/store.js";
import type { LearningContext } from "./advisers.js";
import { type BatchResult, storeBatch } from "./events/batch.js";
import type { Recorded } from "./events/buffer.js";
import type { AgentOperationalEvent } from "./events/event.js";
import { exportEvents } from "./events/export.js";
import { Intake } from "./events/intake.js";
import { readJournal, taskIdOfRun } from "./events/journal.js";
import { addToCounter, change, type TaskMemory } from "./events/memory.js";
import { applyRetention, retentionOf, setRetention } from "./events/retention.js";
import { visibleText } from "./events/words.js";
import { type ImportResult, importFile } from "./import/import.js";
import { type Mining, mine } from "./mining/mine.js";
import type * as Options from "./options.js";
import { periodOf } from "./period.js";
import { type LearningReport, report } from "./report/report.js";
import { Series } from "./report/series.js";
import { readTask } from "./tasks/read.js";
import { type TaskTrace, traceOf } from "./tasks/trace.js";

type Stored = Pick<Context, "catalogs" | "storage">;

let blankStore: Promise<Store> | undefined;

/** It creates the store if need be. */
export async function memoryOf({ storage }: Pick<Context, "storage">, tenant: string): Promise<TaskMemory> {
  return { store: (await storage.memory()).store, tenant };
}

/** The catalog's sensitive facts are sensitive in a payload too. */
function intakeOf(context: Stored, memory: TaskMemory): Promise<Intake> {
  const facts = [...(context.catalogs.inForceIfAny?.catalog.facts.values() ?? [])];
  return Intake.open(memory, new Set(facts.filter((fact) => fact.sensitive).map((fact) => fact.id)));
}

/** A tenant's task memory with all that is known in it: what was recorded, and what the journal holds. */
export async function caughtUp(context: LearningContext, identity: Identity): Promise<TaskMemory> {
  await context.recorded.flush();
  const memory = await memoryOf(context, tenantOf(identity));
  await readJournal(memory);
  await applyRetention(memory, Date.now());
  return memory;
}

/** Looking back creates no database. Where there is none, it looks at a blank one. */
export async function lookBack(context: LearningContext, identity: Identity): Promise<TaskMemory> {
  await context.recorded.flush();
  if ((await context.storage.memoryIfAny()) !== undefined) return caughtUp(context, identity);
  blankStore ??= openStore(":memory:");
  return { store: await blankStore, tenant: tenantOf(identity) };
}

export function flush({ recorded }: LearningContext): Promise<void> {
  return recorded.flush();
}

export function send(
  context: Context,
  events: readonly AgentOperationalEvent[],
  identity: Identity,
): Promise<BatchResult> {
  return storeEvents(context, tenantOf(identity), events);
}

async function storeEvents(context: Stored, tenant: string, events: readonly unknown[]): Promise<BatchResult> {
  const memory = await memoryOf(context, tenant);
  return storeBatch(memory, await intakeOf(context, memory), events);
}

export async function storeRecorded(context: Stored, tenant: string, recorded: Recorded): Promise<void> {
  const events = recorded.events.map((text): unknown => JSON.parse(text));
  const invalid = recorded.invalid + (await storeEvents(context, tenant, events)).rejected;
  if (invalid + recorded.overflowed === 0) return;
  await change(await memoryOf(context, tenant), async (queries) => {
    await addToCounter(queries, tenant, "invalid", invalid);
    await addToCounter(queries, tenant, "overflowed", recorded.overflowed);
  });
}

export async function importLog(
  context: Context,
  file: string,
  options: Options.LearnImportOptions,
): Promise<ImportResult> {
  const memory = await memoryOf(context, tenantOf(options));
  const intake = await intakeOf(context, memory);
  const result = await importFile(memory, intake, file, options);
  await applyRetention(memory, Date.now());
  return result;
}

function seriesOf(options: Options.LearnReportOptions): Series | undefined {
  const [dimension, second] = (["domain", "capability", "interface"] as const).filter(
    (name) => options[name] !== undefined,
  );
  if (second !== undefined) throw invalidOption(second, `cannot go with "${dimension}": a series has one subject`);
  if (options.every === undefined && dimension === undefined) return undefined;
  const { every = "day" } = options;
  if (dimension === undefined) return new Series(every, { dimension: "tenant", id: "" });
  return new Series(every, { dimension, id: options[dimension] ?? "" });
}

export async function reportOn(context: LearningContext, options: Options.LearnReportOptions): Promise<LearningReport> {
  return report(await lookBack(context, options), periodOf(options), Date.now(), seriesOf(options));
}

export async function mineTasks(context: LearningContext, options: Options.LearnMineOptions): Promise<Mining> {
  return mine(await lookBack(context, options), periodOf(options), options.length ?? 3);
}

export async function traceTask(context: LearningContext, taskId: string, identity: Identity): Promise<TaskTrace> {
  const memory = await lookBack(context, identity);
  const { redactor } = await Intake.open(memory);
  const task =
    (await readTask(memory, redactor.identifier(taskId))) ??
    (await readTask(memory, redactor.identifier(visibleText(taskId)))) ??
    (await readTask(memory, (await taskIdOfRun(memory, taskId)) ?? ""));
  if (task !== undefined) return traceOf(task);
  throw taskNotFound(taskId);
}

export function taskNotFound(id: string): RumoError {
  return new RumoError("notFound", "TASK_NOT_FOUND", `There is no task ${JSON.stringify(id)} in this tenant.`);
}

export async function* exportTasks(
  context: LearningContext,
  options: Options.LearnExportOptions,
): AsyncIterable<string> {
  yield* exportEvents(await lookBack(context, options), periodOf(options), options.format ?? "jsonl");
}

export async function retention(
  context: Context,
  options: Identity & { keepMs?: number | null | undefined },
): Promise<{ keepMs: number | null }> {
  const memory = await memoryOf(context, tenantOf(options));
  const { keepMs } = options;
  if (keepMs !== undefined) await setRetention(memory, keepMs);
  await applyRetention(memory, Date.now());
  return { keepMs: await retentionOf(memory) };
}
