import type { Diagnostic } from "../../model/diagnostic.js";
import type { Decimals, Intake } from "../events/intake.js";
import type { TaskMemory } from "../events/memory.js";
import type { DecimalMark } from "../events/number.js";
import type { DateOrder } from "../events/time.js";
import { timeReaderFor } from "../events/time-format.js";
import type { LogFormat } from "../file-formats.js";
import { prepareReports } from "../report/days.js";
import type { LogColumns } from "./activity.js";
import { Admission } from "./admission.js";
import { decimalsOf, hasOnlyPoints, hasOpenNumber } from "./decimals.js";
import type { Entry } from "./entry.js";
import { readJsonLines } from "./json-lines.js";
import { Packer } from "./packer.js";
import { RowIds } from "./row-ids.js";
import { fileError, openText, type TextSource } from "./source.js";
import { BatchWriter } from "./writer.js";

export interface ImportProgress {
  stage: "reading" | "summarising";
  events: number;
  bytes: number;
  totalBytes?: number;
}

export interface ImportResult {
  format: LogFormat;
  imported: number;
  /** Their ids had been seen before. */
  duplicates: number;
  rejected: number;
  /** The first thousand of the rejected, each with its line. */
  problems: Diagnostic[];
  /** Events that name another tenant. They were left for an import into that one. */
  otherTenants: { tenant: string; events: number; firstLine: number }[];
}

export interface ImportSettings extends LogColumns {
  format?: LogFormat;
  encoding?: string;
  dateOrder?: DateOrder;
  timeFormat?: string;
  decimal?: DecimalMark;
  onProgress?: (progress: ImportProgress) => void;
}

/** Events are packed this many at a time. */
const SLICE = 1000;
/** A batch counts the bytes of the tasks that have fallen quiet. This bounds the rest, in chunks of text. */
const BATCH_CHUNKS = 80;

function formatOf(file: string, head: string): LogFormat {
  const start = head.trimStart();
  if (start.startsWith("<")) return "xes";
  const isJson = start === "" || /^(\{|\[\s*[{\]])/.test(start) || /^\{"/m.test(start);
  return isJson || /\.(nd)?jsonl?(\.gz)?$/i.test(file) ? "jsonl" : "csv";
}

async function* entriesOf(
  file: string,
  source: TextSource,
  format: LogFormat,
  columns: LogColumns,
): AsyncGenerator<Entry[]> {
  if (format === "jsonl") yield* readJsonLines(source.chunks());
  else if (format === "csv") yield* (await import("./csv.js")).readCsv(file, source, columns);
  else yield* (await import("./xes.js")).readXes(file, source.chunks(), columns);
}

/** Semicolons and tabs are what spreadsheets write where the comma is the decimal mark. */
async function surveyed(file: string, source: TextSource, format: LogFormat, columns: LogColumns): Promise<Decimals> {
  const usesCommas =
    format !== "csv" || (await import("./csv.js")).layoutOf(file, source.head, columns).delimiter === ",";
  if (usesCommas && format === "csv" && (await hasOnlyPoints(source.chunks()))) return "point";
  return decimalsOf(entriesOf(file, source, format, columns), usesCommas);
}

/** Keeps the good lines and reports the others. After a crash or a mended line, importing again adds just what is missing. */
export async function importFile(
  memory: TaskMemory,
  intake: Intake,
  file: string,
  settings: ImportSettings,
): Promise<ImportResult> {
  intake.isImport = true;
  intake.dateOrder = settings.dateOrder;
  intake.timeFormat = settings.timeFormat === undefined ? undefined : timeReaderFor(settings.timeFormat);
  const ids = await RowIds.open(memory, intake.redactor);
  const source = await openText(file, settings.encoding);
  let decimals: Decimals | undefined = settings.decimal;
  const format = settings.format ?? formatOf(file, source.head);
  const admission = new Admission(file, intake);
  const counts = { events: 0, imported: 0, chunks: 0 };
  const tell = (stage: ImportProgress["stage"]): void => {
    settings.onProgress?.({ stage, events: counts.events, bytes: source.bytes.read, totalBytes: source.bytes.total });
  };
  const packer = new Packer(memory.tenant);
  const writer = new BatchWriter(memory);
  const packAdmitted = async (): Promise<void> => {
    const admitted = admission.admitted.splice(0);
    counts.events += admitted.length;
    for (let start = 0; start < admitted.length; start += SLICE) {
      packer.add(await ids.identified(admitted.slice(start, start + SLICE)));
      if (!packer.isFull && counts.chunks < BATCH_CHUNKS) continue;
      counts.chunks = 0;
      await writer.write(packer.take());
    }
  };
  try {
    for await (const entries of entriesOf(file, source, format, settings)) {
      if (decimals === undefined && entries.some(hasOpenNumber))
        decimals = await surveyed(file, source, format, settings);
      intake.decimals = decimals ?? "unknown";
      for (const entry of entries) admission.take(entry);
      counts.chunks += 1;
      await packAdmitted();
      tell("reading");
    }
    admission.finish();
    counts.imported = await writer.writeLast(packer.take());
  } finally {
    await Promise.all([source.close(), writer.close()]);
  }
  const { rejected, problems } = admission;
  const otherTenants = [...admission.otherTenants.values()];
  if (counts.events + rejected === 0 && otherTenants.length > 0) throw allForeign(file, memory.tenant, otherTenants);
  tell("summarising");
  await prepareReports(memory, Date.now());
  const { imported } = counts;
  return { format, imported, duplicates: counts.events - imported, rejected, problems, otherTenants };
}

function allForeign(file: string, tenant: string, others: ImportResult["otherTenants"]): Error {
  const names = others.slice(0, 5).map((other) => JSON.stringify(other.tenant));
  const message = `No event of ${file} belongs to the tenant ${JSON.stringify(tenant)}. They name ${names.join(", ")}.`;
  return fileError(file, "OTHER_TENANT", message, `Import it with --tenant ${names[0]}.`, others[0]?.firstLine);
}
