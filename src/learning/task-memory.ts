import { eraseConversations } from "../chat/erasure.js";
import { RumoError } from "../model/diagnostic.js";
import { INTERVALS } from "../model/interval.js";
import { choiceOption, invalidOption, nameOption, numberOption, tenantOf } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import { type BatchResult, storeBatch } from "./events/batch.js";
import type { Recorded } from "./events/buffer.js";
import { eraseEndedBefore, eraseUser } from "./events/erase.js";
import { EXPORT_FORMATS, exportEvents } from "./events/export.js";
import { Intake } from "./events/intake.js";
import { readJournal, taskIdOfRun } from "./events/journal.js";
import { addToCounter, change, type TaskMemory } from "./events/memory.js";
import { applyRetention, retentionOf, setRetention } from "./events/retention.js";
import { DATE_ORDERS } from "./events/time.js";
import { type ImportResult, importFile, LOG_FORMATS } from "./import/import.js";
import { type Mining, mine } from "./mining/mine.js";
import { type LearningReport, report } from "./report/report.js";
import { Series } from "./report/series.js";
import type { TaskMemoryOperations } from "./task-memory-operations.js";
import type * as Options from "./task-memory-options.js";
import { periodOf } from "./task-memory-options.js";
import { readTask } from "./tasks/read.js";
import { type TaskTrace, traceOf } from "./tasks/trace.js";

const LONGEST_STRETCH = 20;

async function memoryOf(workspace: Workspace, tenant: string): Promise<TaskMemory> {
  return { store: (await workspace.memory()).store, tenant };
}

/** The catalog's sensitive facts are sensitive in a payload too. */
function intakeOf(workspace: Workspace, memory: TaskMemory): Promise<Intake> {
  const facts = [...(workspace.compiledIfAny?.catalog.facts.values() ?? [])];
  return Intake.open(memory, new Set(facts.filter((fact) => fact.sensitive).map((fact) => fact.id)));
}

export async function caughtUp(workspace: Workspace, tenant: string): Promise<TaskMemory> {
  const memory = await memoryOf(workspace, tenant);
  await readJournal(memory);
  await applyRetention(memory, Date.now());
  return memory;
}

export async function send(workspace: Workspace, tenant: string, events: readonly unknown[]): Promise<BatchResult> {
  if (!Array.isArray(events)) throw invalidOption("events", "must be a list");
  const memory = await memoryOf(workspace, tenant);
  return storeBatch(memory, await intakeOf(workspace, memory), events);
}

export async function storeRecorded(workspace: Workspace, tenant: string, recorded: Recorded): Promise<void> {
  const events = recorded.events.map((text): unknown => JSON.parse(text));
  const invalid = recorded.invalid + (await send(workspace, tenant, events)).rejected;
  if (invalid + recorded.overflowed === 0) return;
  await change(await memoryOf(workspace, tenant), async (queries) => {
    await addToCounter(queries, tenant, "invalid", invalid);
    await addToCounter(queries, tenant, "overflowed", recorded.overflowed);
  });
}

export async function importLog(
  workspace: Workspace,
  file: string,
  options: Options.LearnImportOptions,
): Promise<ImportResult> {
  if (typeof file !== "string" || file === "") throw invalidOption("file", "must be a path");
  const format = options.format && choiceOption("format", options.format, LOG_FORMATS);
  const memory = await memoryOf(workspace, tenantOf(options));
  const intake = await intakeOf(workspace, memory);
  intake.dateOrder = options.dateOrder && choiceOption("dateOrder", options.dateOrder, DATE_ORDERS);
  const result = await importFile(memory, intake, file, { ...options, format });
  await applyRetention(memory, Date.now());
  return result;
}

function seriesOf(options: Options.LearnReportOptions): Series | undefined {
  const [dimension, second] = (["domain", "capability", "interface"] as const).filter(
    (name) => options[name] !== undefined,
  );
  if (second !== undefined) throw invalidOption(second, `cannot go with "${dimension}": a series has one subject`);
  if (options.every === undefined && dimension === undefined) return undefined;
  const every = choiceOption("every", options.every ?? "day", INTERVALS);
  if (dimension === undefined) return new Series(every, { dimension: "tenant", id: "" });
  return new Series(every, { dimension, id: nameOption(dimension, options[dimension]) });
}

export function reportOn(memory: TaskMemory, options: Options.LearnReportOptions): Promise<LearningReport> {
  return report(memory, periodOf(options), Date.now(), seriesOf(options));
}

export function mineTasks(memory: TaskMemory, options: Options.LearnMineOptions): Promise<Mining> {
  const { length = 3 } = options;
  if (!Number.isInteger(length) || length < 1 || length > LONGEST_STRETCH) {
    throw invalidOption("length", `must be a whole number from 1 to ${LONGEST_STRETCH}`);
  }
  return mine(memory, periodOf(options), length);
}

export async function traceTask(memory: TaskMemory, id: string): Promise<TaskTrace> {
  const { redactor } = await Intake.open(memory);
  const task =
    (await readTask(memory, redactor.identifier(nameOption("taskId", id)))) ??
    (await readTask(memory, (await taskIdOfRun(memory, id)) ?? ""));
  if (task !== undefined) return traceOf(task);
  throw taskNotFound(id);
}

export function taskNotFound(id: string): RumoError {
  return new RumoError("notFound", "TASK_NOT_FOUND", `There is no task ${JSON.stringify(id)} in this tenant.`);
}

export function exportTasks(memory: TaskMemory, options: Options.LearnExportOptions): AsyncIterable<string> {
  return exportEvents(memory, periodOf(options), choiceOption("format", options.format ?? "jsonl", EXPORT_FORMATS));
}

export async function erase(
  memory: TaskMemory,
  { subject, olderThanMs }: Options.LearnEraseOptions,
): ReturnType<TaskMemoryOperations["erase"]> {
  const { store, tenant } = memory;
  if ((subject === undefined) === (olderThanMs === undefined)) {
    throw invalidOption("subject", 'or "olderThanMs" is needed, and not both');
  }
  if (subject === undefined) {
    return { ...(await eraseEndedBefore(memory, Date.now() - numberOption("olderThanMs", olderThanMs) + 1)), runs: [] };
  }
  const user = nameOption("subject", subject);
  const erased = await eraseUser(memory, (await Intake.open(memory)).redactor.identifier(user));
  await eraseConversations(store, tenant, { user });
  return { ...erased, runs: await store.erase(tenant, { user }) };
}

export async function retention(
  workspace: Workspace,
  options: Options.TenantOption & { keepMs?: number | null },
): Promise<{ keepMs: number | null }> {
  const memory = await memoryOf(workspace, tenantOf(options));
  const { keepMs } = options;
  if (keepMs !== undefined) await setRetention(memory, keepMs === null ? null : numberOption("keepMs", keepMs));
  await applyRetention(memory, Date.now());
  return { keepMs: await retentionOf(memory) };
}
