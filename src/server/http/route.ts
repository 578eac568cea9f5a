import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { z } from "zod";
import type { JournalEvent } from "../../model/events.js";
import type { Access } from "../../operations/operation.js";
import type { Caller } from "../auth/caller.js";
import type { Service } from "../service.js";

export type RequestContext = Context<{ Bindings: HttpBindings }>;

/** An authenticated request, with its parts checked. */
export interface Call<Body = unknown, Query = unknown> {
  service: Service;
  caller: Caller;
  body: Body;
  query: Query;
  /** The path's `{id}`, or `""` if it has none. */
  id: string;
  context: RequestContext;
  /** What the caller may see of an event, where that is not all of it. */
  viewEvent?: (event: JournalEvent) => JournalEvent;
}

/** One operation. Its schemas both check requests and make the OpenAPI description. */
export interface Route<Body = unknown, Query = unknown> {
  operationId: string;
  method: "get" | "post" | "delete";
  path: string;
  summary: string;
  description?: string;
  /** The least that a caller needs. Rules that depend on the run are the handler's. */
  access: Access;
  /** Its answer holds no value of a fact and names no run, so agents and viewers may have it as it is. */
  openToAgents?: boolean;
  body?: z.ZodType<Body> | undefined;
  query?: (z.ZodObject & z.ZodType<Query>) | undefined;
  headers?: z.ZodObject;
  /** The status on success. Default 200. */
  status?: number;
  /** By media type, where it is not only JSON. */
  answer: z.ZodType | Readonly<Record<string, z.ZodType>>;
  /** Beyond those that every route can give. */
  refusals?: readonly (404 | 409 | 422)[];
  /** Returns the answer's body, or a whole `Reply` or `Response`. */
  handle(call: Call<Body, Query>): unknown;
}

/** Infers a handler's types from its schemas. */
export function route<Body, Query>(definition: Route<Body, Query>): Route {
  return definition as Route;
}
