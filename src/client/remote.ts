import type { MethodOf, Operation, RemoteOptions, RemoteRoute } from "../operations/operation.js";
import { ApiError } from "./api-error.js";
import { type ClientOptions, request, segment } from "./transport.js";

export interface Waiting {
  /** How long the service may wait for the run to end or to need a person, before it answers. */
  waitMs?: number;
}

export type RequestOf<Declared> = RemoteOptions<Declared> &
  (Declared extends { http: { waitMs: number } } ? Waiting : unknown);

/** The client's methods for those of these operations that have a route. */
export type RemoteMethods<Table> = {
  [Name in keyof Table as Table[Name] extends Operation
    ? Table[Name] extends { http: object }
      ? Name
      : never
    : Name]: Table[Name] extends Operation ? MethodOf<Table[Name], RequestOf<Table[Name]>> : RemoteMethods<Table[Name]>;
};

/** A method for each route. A name such as `learn.report` gives a method of the object `learn`. */
export function remoteMethods<Table>(
  client: ClientOptions,
  routes: Readonly<Record<string, RemoteRoute>>,
): RemoteMethods<Table> {
  const methods: Record<string, unknown> = {};
  for (const [name, route] of Object.entries(routes)) {
    const method = (...given: unknown[]): Promise<unknown> => call(client, route, given);
    const [group = "", member] = name.split(".");
    methods[group] = member === undefined ? method : { ...(methods[group] as object), [member]: method };
  }
  return methods as RemoteMethods<Table>;
}

async function call(
  client: ClientOptions,
  { method, path, args = [], headers = {} }: RemoteRoute,
  given: unknown[],
): Promise<unknown> {
  const { waitMs, ...fields } = optionsOf(given[args.length], args);
  const values: Record<string, unknown> = fields;
  const hasId = path.includes("{id}");
  for (const [position, name] of args.entries()) if (position > 0 || !hasId) values[name] = given[position];
  const sent: Record<string, string> = {};
  for (const [field, header] of Object.entries(headers)) {
    const value = values[field];
    // Anything else would arrive changed, so it stays in the body.
    if (typeof value !== "string" || !/^[!-~]+$/.test(value)) continue;
    sent[header] = value;
    delete values[field];
  }
  const target = hasId ? path.replace("{id}", () => segment(given[0] as string)) : path;
  const parts = method === "GET" ? { query: { ...values, waitMs } } : { query: { waitMs }, body: values };
  return request(client, method, target, { ...parts, headers: sent });
}

/** Refuses what the service would never get to see. */
function optionsOf(options: unknown, args: readonly string[]): Record<string, unknown> {
  if (options === undefined) return {};
  if (typeof options !== "object" || options === null || Array.isArray(options))
    throw ApiError.invalidOption("The options must be an object.");
  const fields: Record<string, unknown> = { ...options };
  const stray = args.find((name) => fields[name] !== undefined);
  if (stray !== undefined) throw ApiError.invalidOption(`"${stray}" is an argument, and no option.`);
  return fields;
}
