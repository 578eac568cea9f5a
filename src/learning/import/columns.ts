import { parseJsonOrText } from "../../model/json.js";
import { EVENT_FIELDS, restoredCell } from "../events/export.js";
import { plainWords } from "../events/words.js";
import { Activity, type LogColumns } from "./activity.js";

/** Without spaces, punctuation, accents or capitals. The earlier name wins where a file has several. */
const USUAL_NAMES = {
  case: "caseconceptname caseid case casenumber casename traceid trace correlationid conversationid processinstanceid instanceid idcaso iddocaso caso taskid sessionid",
  activity:
    "conceptname activity activityname activityid atividade eventname event evento capabilityid task tarefa action acao tool step etapa",
  time: "timetimestamp completetimestamp timestamp endtimestamp endtime completetime datetime datahora dataehora eventtime time date data hora starttimestamp starttime createdat",
  date: "date data",
  clock: "time hora",
  lifecycle: "lifecycletransition lifecycle lifecycleid transition",
  user: "orgresource resource resourceid userid user usuario recurso",
  id: "eventid",
  tenant: "tenantid",
  durationMs: "durationms",
};

/** Makes an event of a row. */
export type RowReader = (cells: readonly string[]) => unknown;

function squeezed(name: string): string {
  return plainWords(name).replaceAll(" ", "");
}

/** How to read the rows under this header, or else which columns it lacks. */
export function readerFor(header: readonly string[], named: LogColumns): RowReader | { missing: string[] } {
  const names = header.map(squeezed);
  const hasFlags = [named.case, named.activity, named.time].some((name) => name !== undefined);
  if (!hasFlags && ["eventid", "eventtype", "timestamp"].every((name) => names.includes(name))) {
    if (names.includes("correlationid") || names.includes("conversationid")) return eventReader(names);
  }
  const usual = (field: keyof typeof USUAL_NAMES): number =>
    USUAL_NAMES[field]
      .split(" ")
      .map((name) => names.indexOf(name))
      .find((index) => index >= 0) ?? -1;
  const column = (field: keyof LogColumns): number => {
    const name = named[field];
    if (name === undefined) return usual(field);
    return header.includes(name) ? header.indexOf(name) : names.indexOf(squeezed(name));
  };
  const at = { case: column("case"), activity: column("activity"), time: column("time") };
  const missing = Object.entries(at).flatMap(([field, index]) => (index < 0 ? [field] : []));
  if (missing.length > 0) return { missing };

  const others = { lifecycle: usual("lifecycle"), user: usual("user"), id: usual("id") };
  const [tenant, durationMs, date, clock] = [usual("tenant"), usual("durationMs"), usual("date"), usual("clock")];
  const isSplit = date >= 0 && clock >= 0 && (at.time === date || at.time === clock);
  return (cells) =>
    new Activity({
      case: cells[at.case],
      activity: cells[at.activity],
      time: isSplit ? `${cells[date] ?? ""} ${cells[clock] ?? ""}`.trim() : cells[at.time],
      lifecycle: cells[others.lifecycle],
      user: cells[others.user],
      id: cells[others.id],
      tenant: cells[tenant],
      durationMs: cells[durationMs],
    });
}

/** Operational events with a field to a column, as `learn export` writes them. */
function eventReader(names: readonly string[]): RowReader {
  const columns = EVENT_FIELDS.map((field) => [field, names.indexOf(field.toLowerCase())] as const);
  return (cells) => {
    const event: Record<string, unknown> = {};
    for (const [field, index] of columns) event[field] = restoredCell(cells[index] ?? "") || undefined;
    if (typeof event.payload === "string") event.payload = parseJsonOrText(event.payload);
    return event;
  };
}
