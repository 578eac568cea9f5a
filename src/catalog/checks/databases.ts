import { isWrite } from "../../model/capability.js";
import { isPostgresUrl, type SqlHandler } from "../../model/sql-handler.js";
import type { Draft } from "../build/draft.js";
import { handlersOf } from "../build/reads.js";
import { at, type Place } from "../place.js";
import type { Problems } from "../problems.js";
import type { References } from "./references.js";

/** Checks `sql` handlers, and that no other kind calls a database. */
export function checkDatabases(draft: Draft, references: References, problems: Problems): void {
  for (const { handler, path } of handlersOf(draft.declared)) {
    const place = at(draft.place, ...path, handler.kind);
    if (handler.kind === "http") refuseDatabase(handler.service, at(place, "service"), references, problems);
    if (handler.kind !== "sql") continue;
    checkService(handler, at(place, "service"), references, problems);
    if (path[0] === "batch") {
      const hint = "Use it under `run`: each item then has a transaction of its own.";
      problems.error("CONFLICTING_KEYS", place, "its `sql` handler cannot be a batch.", hint);
    } else if (path[0] === "run" && isWrite(draft.capability) && handler.rows === undefined) {
      const hint = "Add `rows: 1` or `rows: { max: 100 }`, or set `effect: read` if it changes nothing.";
      problems.error("MISSING_KEY", place, "a `sql` write must state `rows`, the number that it may change.", hint);
    }
  }
}

export function refuseDatabase(id: string | undefined, place: Place, references: References, problems: Problems): void {
  const url = references.declarations.services.get(id ?? "")?.value.url;
  if (url === undefined || !isPostgresUrl(url)) return;
  const hint = "Only a `sql` handler can use it.";
  problems.error("WRONG_SERVICE", place, `the service "${id}" is a database, and takes no HTTP request.`, hint);
}

function checkService({ service: id }: SqlHandler, place: Place, references: References, problems: Problems): void {
  references.check("services", id, place);
  const entry = references.declarations.services.get(id);
  if (entry === undefined || entry.broken) return;
  const { url, headers, auth } = entry.value;
  if (!/^https?:/i.test(url) && headers === undefined && auth === undefined) return;
  const hint = "Name a service with a postgres:// `url` that holds its user and password, and no `headers` or `auth`.";
  problems.error("WRONG_SERVICE", place, `the service "${id}" is an HTTP service, and takes no SQL.`, hint);
}
