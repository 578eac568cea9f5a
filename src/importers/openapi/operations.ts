import { isRecord } from "../../model/facts.js";
import { idOf, MAX_ID_LENGTH, uniqueNames } from "../names.js";
import type { Fields } from "../schema-keywords.js";
import { type ApiDocument, listOf, recordOf } from "./document.js";

const METHODS = new Set(["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"]);
const PATH_ITEM_KEYS = new Set(["summary", "description", "servers", "parameters", "additionalOperations"]);

export interface Operation {
  /** Its capability's id. */
  id: string;
  /** Upper case. */
  method: string;
  path: string;
  /** The operation object, as the document has it. */
  fields: Fields;
  /** Its path's and its own, still as references. */
  parameters: readonly unknown[];
  /** Its own, or else its path's. */
  servers: readonly unknown[];
}

export function isRead({ method }: Operation): boolean {
  return method === "GET" || method === "HEAD";
}

export function operationsOf(document: ApiDocument, prefix: string): Operation[] {
  const found = Object.entries(recordOf(document.root.paths)).flatMap(([path, item]) =>
    path.startsWith("x-") ? [] : operationsAt(path, document.resolved(item), document),
  );
  const keyOf = ({ method, path }: Operation): string => `${method} ${path}`;
  const byKey = new Map(found.map((operation) => [keyOf(operation), operation]));
  if (byKey.size < found.length) document.warnings.add("NOT_IMPORTED", "A path repeats a method; the last was kept.");
  const idFor = uniqueNames(new Map([...byKey].map(([key, { id }]) => [key, prefix + id])), MAX_ID_LENGTH);
  return [...byKey].map(([key, operation]) => ({ ...operation, id: idFor(key) }));
}

function operationsAt(path: string, item: Fields | undefined, { warnings }: ApiDocument): Operation[] {
  if (item === undefined) {
    warnings.add("NOT_IMPORTED", `${path} is defined in a remote file, so its operations were not imported.`);
    return [];
  }
  const entries = Object.entries(item).filter(([key]) => !PATH_ITEM_KEYS.has(key) && !key.startsWith("x-"));
  const additional = recordOf(item.additionalOperations);
  return [...entries, ...Object.entries(additional)].flatMap(([key, fields]) => {
    if (!isRecord(fields) || !(METHODS.has(key.toLowerCase()) || Object.hasOwn(additional, key))) {
      warnings.add("NOT_IMPORTED", `"${key}" under ${path} is not an operation, and was not imported.`);
      return [];
    }
    const method = key.toUpperCase();
    const servers = listOf(fields.servers).length > 0 ? listOf(fields.servers) : listOf(item.servers);
    const parameters = [...listOf(item.parameters), ...listOf(fields.parameters)];
    return [{ id: wantedId(method, path, fields), method, path, fields, parameters, servers }];
  });
}

function wantedId(method: string, path: string, { operationId }: Fields): string {
  const given = typeof operationId === "string" || typeof operationId === "number" ? idOf(String(operationId)) : "";
  return given || idOf(`${method.toLowerCase()} ${path.replaceAll("{", " by ")}`);
}

export function warnOfIncomingCalls({ root, warnings }: ApiDocument): void {
  for (const name of Object.keys(recordOf(root.webhooks ?? root["x-webhooks"]))) {
    warnings.add("NOT_IMPORTED", `The webhook "${name}" is a call that the API makes, so it is no capability.`);
  }
  if (Object.keys(recordOf(root["x-ms-paths"])).length > 0) {
    warnings.add("NOT_IMPORTED", "The operations under `x-ms-paths` were not imported.", "Move them under `paths`.");
  }
}
