import { isRecord } from "../../model/facts.js";
import { idOf, MAX_ID_LENGTH, uniqueNames } from "../names.js";
import { readableNames } from "../readable-names.js";
import type { Fields } from "../schema-keywords.js";
import { changeNamedBy } from "./changing-names.js";
import { type ApiDocument, listOf, recordOf } from "./document.js";

const METHODS = new Set(["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"]);
const PATH_ITEM_KEYS = new Set(["summary", "description", "servers", "parameters", "additionalOperations"]);
const OPERATION_KEYS = ["operationId", "responses", "requestBody", "parameters"];

export interface Operation {
  /** Its capability's id. */
  id: string;
  /** The readable spelling of an id that ends in a hash. */
  aka?: string;
  /** Upper case. */
  method: string;
  path: string;
  isRead: boolean;
  /** The word in its name that makes a GET a write. */
  change?: string;
  /** As its path has it, which may be a reference. */
  node: Fields;
  /** The operation object. */
  fields: Fields;
  /** Its path's and its own, still as references. */
  parameters: readonly unknown[];
  /** Its own, or else its path's. */
  servers: readonly unknown[];
}

export function operationsOf(document: ApiDocument, prefix: string): Operation[] {
  const found = Object.entries(document.resolved(document.root.paths) ?? {}).flatMap(([path, item]) =>
    path.startsWith("x-") ? [] : operationsAt(path, document.resolved(item), document),
  );
  const keyOf = ({ method, path }: Operation): string => `${method} ${path}`;
  const byKey = new Map(found.map((operation) => [keyOf(operation), operation]));
  if (byKey.size < found.length) document.warnings.add("NOT_IMPORTED", "A path repeats a method; the last was kept.");
  const wanted = new Map([...byKey].map(([key, { id }]) => [key, prefix + id]));
  const idFor = uniqueNames(wanted, MAX_ID_LENGTH);
  const hashed = [...byKey].filter(([key]) => idFor(key) !== wanted.get(key));
  const akas = readableNames(
    new Map(hashed.map(([key, { id, method, path }]) => [key, [prefix + id, prefix + wantedId(method, path, {})]])),
    [...byKey.keys()].map(idFor),
  );
  return [...byKey].map(([key, operation]) => ({ ...operation, id: idFor(key), aka: akas.get(key) }));
}

function operationsAt(path: string, item: Fields | undefined, document: ApiDocument): Operation[] {
  const skip = (why: string): [] => {
    document.warnings.add("NOT_IMPORTED", why);
    return [];
  };
  if (item === undefined) return skip(`${path} is defined in a remote file, so its operations were not imported.`);
  const entries = Object.entries(item).filter(([key]) => !PATH_ITEM_KEYS.has(key) && !key.startsWith("x-"));
  const additional = recordOf(item.additionalOperations);
  return [...entries, ...Object.entries(additional)].flatMap(([key, node]) => {
    if (!isRecord(node) || !(METHODS.has(key.toLowerCase()) || Object.hasOwn(additional, key))) {
      return skip(`"${key}" under ${path} is not an operation, and was not imported.`);
    }
    const method = key.toUpperCase();
    const fields = document.resolved(node);
    if (fields === undefined) return skip(`${method} ${path} is defined in a remote file, so it was not imported.`);
    if (fields !== node && !OPERATION_KEYS.some((known) => known in fields)) {
      return skip(`${method} ${path} refers to "${node.$ref}", which is not an operation, so it was not imported.`);
    }
    const servers = listOf(fields.servers).length > 0 ? listOf(fields.servers) : listOf(item.servers);
    const parameters = [...document.list(item.parameters), ...document.list(fields.parameters)];
    const change = method === "GET" ? changeNamedBy(fields.operationId, path) : undefined;
    const isRead = (method === "GET" || method === "HEAD") && change === undefined;
    return [{ id: wantedId(method, path, fields), method, path, isRead, change, node, fields, parameters, servers }];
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
