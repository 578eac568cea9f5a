import type { z } from "zod";
import type { Fields, ValuesOf } from "./fields.js";
import type { Identity } from "./identity.js";

/** Who may call an operation over HTTP. The library takes its caller on trust. */
export const ACCESS_RULES = {
  read: "any credential",
  act: "any credential but a `viewer`'s",
  decide: "people only: no agent, and no `viewer`",
  review: "people with the role `reviewer` or `admin`: no agent, and no delegate",
  admin: "the role `admin`",
} as const;

export type Access = keyof typeof ACCESS_RULES;

export interface Endpoint {
  /** The `operationId`. Operations with the same one share a route, and are told apart by their first argument. */
  id: string;
  method: "get" | "post";
  /** `{id}` stands for the first argument. The other fields go in the body, or for a GET in the query. */
  path: string;
  access: Access;
  /** Its answer holds no value of a fact and names no run, so agents and viewers may have it as it is. */
  openToAgents?: boolean;
  summary: string;
  description?: string;
  answer: z.ZodType;
  /** The status on success. Default 200. */
  status?: number;
  /** Beyond those that every route can give. */
  refusals?: readonly (404 | 409 | 422)[];
  /** Fields that travel as headers, with the header's name. */
  headers?: Readonly<Record<string, string>>;
  /** For an answer that is a run: how long the service waits for it to end or need a person, unless asked otherwise. */
  waitMs?: number;
  /** Its work grows with the tenant's history, so it is done off the serving thread. */
  scans?: boolean;
}

/** Takes the context, then the operation's arguments, then its other fields with who acts. */
export type Handler = (context: never, ...given: never[]) => Promise<unknown>;

/** One thing that Rumo can be asked to do. The library's method, its route and the client's method all come from this. */
export interface Operation {
  /** The fields that a method takes by position, before its options. */
  args?: readonly string[];
  input?: Fields;
  /** Fields that only the library takes, or takes with another rule. */
  local?: Fields;
  /** Absent for one that the library alone offers, or that has a route written by hand. */
  http?: Endpoint;
  load(): Promise<Handler>;
}

/** Operations by name. A group becomes an object of methods, such as `learn`. */
export interface Operations {
  readonly [name: string]: Operation | Operations;
}

/** Keeps the exact types, from which the methods' own are derived. */
export function operation<const Declared extends Operation>(declared: Declared & FitsHandler<Declared>): Declared {
  return declared;
}

export function isOperation(entry: Operation | Operations): entry is Operation {
  return typeof entry.load === "function";
}

/** Each operation under its full name, such as `learn.report`. */
export function operationsByName(operations: Operations, prefix = ""): [string, Operation][] {
  return Object.entries(operations).flatMap(([name, entry]): [string, Operation][] =>
    isOperation(entry) ? [[prefix + name, entry]] : operationsByName(entry, `${prefix}${name}.`),
  );
}

/** What the client needs to know of an operation's route. */
export interface RemoteRoute {
  method: string;
  path: string;
  args?: readonly string[] | undefined;
  headers?: Endpoint["headers"] | undefined;
}

export function remoteRoutesOf(operations: Operations): Record<string, RemoteRoute> {
  const routes = operationsByName(operations).flatMap(([name, { args, http }]) =>
    http === undefined
      ? []
      : [[name, { method: http.method.toUpperCase(), path: http.path, args, headers: http.headers }]],
  );
  return Object.fromEntries(routes);
}

const handlers = new Map<Operation, Handler>();

/** Calls the handler with fields that have been checked. */
export async function perform(
  declared: Operation,
  context: object,
  fields: Readonly<Record<string, unknown>>,
): Promise<unknown> {
  const handler = handlers.get(declared) ?? (await declared.load());
  handlers.set(declared, handler);
  const given = [...(declared.args ?? []).map((name) => fields[name]), fields];
  return handler(context as never, ...(given as never[]));
}

type HandlerOf<Declared extends Operation> = Awaited<ReturnType<Declared["load"]>>;
type NamesOf<Declared> = Declared extends { args: infer Names extends readonly string[] } ? Names : [];
type FieldsAt<Declared, Key extends string> =
  Declared extends Record<Key, infer Shape extends Fields> ? Shape : Record<never, never>;
type First<List extends unknown[], Count> = List["length"] extends Count
  ? List
  : List extends [...infer Rest, unknown]
    ? First<Rest, Count>
    : never;

/** The arguments before the options, under the names that the handler gives them. */
type ArgumentsOf<Declared extends Operation> =
  Required<Parameters<HandlerOf<Declared>>> extends [unknown, ...infer Given]
    ? First<Given, NamesOf<Declared>["length"]>
    : never;

export type MethodOf<Declared extends Operation, Options> = (
  ...given: [
    ...ArgumentsOf<Declared>,
    ...(Record<never, never> extends Options ? [options?: Options] : [options: Options]),
  ]
) => ReturnType<HandlerOf<Declared>>;

/** The options that an operation takes over HTTP. */
export type RemoteOptions<Declared> = ValuesOf<Omit<FieldsAt<Declared, "input">, NamesOf<Declared>[number]>>;

type LibraryOptions<Declared> = Identity &
  ValuesOf<
    Omit<
      Omit<FieldsAt<Declared, "input">, keyof FieldsAt<Declared, "local">> & FieldsAt<Declared, "local">,
      NamesOf<Declared>[number]
    >
  >;

/** A declaration whose fields are not what its handler takes does not compile. */
type FitsHandler<Declared extends Operation> =
  Parameters<HandlerOf<Declared>> extends [unknown, ...infer Given]
    ? Given extends Record<`${NamesOf<Declared>["length"]}`, infer Options>
      ? LibraryOptions<Declared> extends Options
        ? unknown
        : { input: "The handler takes other options than these." }
      : unknown
    : unknown;

/** The library's methods for these operations. */
export type Methods<Table> = {
  -readonly [Name in keyof Table]: Table[Name] extends Operation
    ? MethodOf<Table[Name], LibraryOptions<Table[Name]>>
    : Methods<Table[Name]>;
};
