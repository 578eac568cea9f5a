import type { EventType, RunEvent } from "../../model/events.js";
import { chainName, hashEvent } from "../chain.js";
import type { EventRow } from "../journal-reader.js";
import type { Head, Lease, RunKey } from "../store.js";
import { fillIn, GAP, takeApart } from "./forms.js";

/**
 * A row of `events` is one event as JSON, or is *packed*: it holds neighbouring events of one commit, a line for each.
 * A line is its form's id and its parts, and `^n` stands for the row's nth part again. Packing changes no hash: each is
 * of the event's JSON. The row keeps that of its last event, which covers those before it.
 */
export interface StoredRow extends Head {
  /** How many events it holds before the one at its `position`. */
  earlier: number;
  body: string;
}

export type ReadRow = StoredRow & Pick<EventRow, "sequence" | "tenant" | "epoch">;

/** By id. */
export type FormTexts = ReadonlyMap<string, string>;

/** The events of a run that goes as planned. Any other keeps a row that the database can search. */
const PACKED_TYPES: ReadonlySet<EventType> = new Set([
  "RUN_CREATED",
  "PLAN_STARTED",
  "PLAN_STEP_STARTED",
  "PLAN_STEP_COMPLETED",
  "PLAN_COMPLETED",
]);
/** So do all past this position. A reader of a long run need unpack no more than this many. */
const LAST_PACKED = 100;
const AGAIN = "^";
const SHORTEST_REPEATED = 5;

/** The SQL condition for a packed row. */
export const IS_PACKED = "body NOT LIKE '{%'";

export function packEvents(
  lease: Lease,
  after: Head,
  events: readonly RunEvent[],
): { rows: StoredRow[]; forms: [id: string, text: string][]; head: Head } {
  const chain = chainName(lease);
  const rows: StoredRow[] = [];
  const forms: [string, string][] = [];
  let { position, hash } = after;
  /** The long parts of the last row, if that is packed. */
  let said: string[] | undefined;
  for (const event of events) {
    position += 1;
    const apart = position <= LAST_PACKED && PACKED_TYPES.has(event.type) ? takeApart(event) : undefined;
    const text = apart === undefined ? JSON.stringify(event) : fillIn(apart.form.pieces, apart.parts);
    hash = hashEvent(chain, position, lease.epoch, hash, text);
    if (apart === undefined) {
      rows.push({ position, hash, earlier: 0, body: text });
      said = undefined;
      continue;
    }
    forms.push([apart.form.id, apart.form.text]);
    const open = said && rows.pop();
    said ??= [];
    let body = open === undefined ? apart.form.id : `${open.body}\n${apart.form.id}`;
    for (const part of apart.parts) body += GAP + shortened(part, said);
    rows.push({ position, hash, earlier: open === undefined ? 0 : open.earlier + 1, body });
  }
  return { rows, forms, head: { position, hash } };
}

function shortened(part: string, said: string[]): string {
  if (part.length < SHORTEST_REPEATED) return part;
  const index = said.indexOf(part);
  if (index < 0) said.push(part);
  return index < 0 ? part : AGAIN + index;
}

function isPacked({ body }: StoredRow): boolean {
  return !body.startsWith("{");
}

export function formIdsIn(rows: readonly StoredRow[]): string[] {
  const ids = rows.filter(isPacked).flatMap(({ body }) => body.split("\n").map((line) => line.split(GAP, 1)[0] ?? ""));
  return [...new Set(ids)];
}

/**
 * The events of these neighbouring rows, where `previous` is the hash before them. Nothing is checked. If a row or one of
 * its forms has been altered or lost, its last event fails its hash.
 */
export function unpackEvents(run: RunKey, rows: readonly ReadRow[], forms: FormTexts, previous = ""): EventRow[] {
  const chain = chainName(run);
  const events: EventRow[] = [];
  for (const row of rows) {
    if (!isPacked(row)) {
      events.push(row);
      continue;
    }
    const { sequence, tenant, epoch } = row;
    const texts = textsIn(row, forms);
    const first = row.position - row.earlier;
    const packedIn = { first, last: row.position };
    for (const [index, body] of texts.entries()) {
      const isLast = index === texts.length - 1;
      const position = isLast ? row.position : first + index;
      const hash = isLast ? row.hash : hashEvent(chain, position, epoch, events.at(-1)?.hash ?? previous, body);
      events.push({ sequence, tenant, position, epoch, hash, body, packedIn });
    }
  }
  return events;
}

function textsIn({ body }: StoredRow, forms: FormTexts): string[] {
  const said: string[] = [];
  const inFull = (part: string): string => {
    if (part.startsWith(AGAIN)) return said[Number(part.slice(AGAIN.length))] ?? part;
    if (part.length >= SHORTEST_REPEATED) said.push(part);
    return part;
  };
  return body.split("\n").map((line) => {
    const [id = "", ...parts] = line.split(GAP);
    return fillIn((forms.get(id) ?? id).split(GAP), parts.map(inFull));
  });
}
