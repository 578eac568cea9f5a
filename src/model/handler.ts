import type { Facts, JsonSchema } from "./facts.js";
import type { HttpStyles } from "./http-style.js";
import type { McpHandler } from "./mcp-handler.js";
import type { Principal } from "./principal.js";
import type { SqlHandler } from "./sql-handler.js";
import type { ToolHandler } from "./tool.js";
import type { WorkerHandler } from "./worker.js";

/** What a function or module handler gets beside its input. */
export interface HandlerContext {
  /** Aborted on a time-out, and for a read also on a cancel. */
  readonly signal: AbortSignal;
  /** The same for every attempt at one write, across crashes and replans. */
  readonly idempotencyKey: string;
  readonly principal: Principal;
  readonly runId: string;
  readonly stepId: string;
  /** Counts from 1. */
  readonly attempt: number;
  /** In a batch, each item's own key, in the order of the inputs. */
  readonly itemKeys?: readonly string[];
}

// Declared as a method so that a handler may narrow its input to the facts that it lists.
export type HandlerFunction = { call(input: Facts, context: HandlerContext): unknown }["call"];

/** Strings at any depth of `url`, `path`, `query`, `headers`, `cookies`, `body` and `etag` are templates. */
export interface HttpHandler {
  kind: "http";
  /** Upper case. */
  method: string;
  url?: string;
  service?: string;
  path?: string;
  query?: Readonly<Record<string, unknown>>;
  headers?: Readonly<Record<string, string>>;
  cookies?: Readonly<Record<string, string>>;
  body?: unknown;
  styles?: HttpStyles;
  /** The body is left out if none of its fields has a value. Otherwise these must. */
  optionalBody?: { requires: readonly string[] };
  /** Statuses that succeed: a number, or a class such as `"2xx"`. */
  ok?: readonly (number | string)[];
  etag?: string;
  /** Where the next page is, or `false` where one page is meant. */
  next?: HttpPaging | false;
  /** Its description says that it is paged: the keys that would read every page, if they are known. */
  paged?: string | true;
  /** An expression over `result` for one page's list. The step's result is all pages' items. */
  items?: string;
  maxPages?: number;
  maxResponseBytes?: number;
}

export type HttpPaging =
  /** The `Link` header's `rel="next"`. */
  | { by: "link" }
  /** An expression over `result` and `response` for the next page's URL; empty or absent ends. */
  | { by: "url"; url: string }
  /** An expression for the cursor, sent as the query parameter `param`; empty or absent ends. */
  | { by: "cursor"; cursor: string; param: string }
  /** Counts `param` up from `start` until a page is empty: by one, or as an `offset` by each page's entries. */
  | { by: "page"; param: string; start: number; offset?: true };

export interface HumanHandler {
  kind: "human";
  /** A template. */
  question: string;
  /** Who may answer. Without it, the requester. */
  role?: string;
  schema?: JsonSchema;
}

export interface LlmHandler {
  kind: "llm";
  /** Templates. */
  prompt: string;
  system?: string;
  /** The id of one of the catalog's models. Without it, the default one. */
  model?: string;
  schema?: JsonSchema;
  maxOutputTokens?: number;
}

export interface AgentHandler {
  kind: "agent";
  /** Templates. */
  task?: string;
  path?: string;
}

/** A handler after loading: its one key (`http`, `expr`, …) has become `kind`, and paths are absolute. */
export type Handler =
  | HttpHandler
  | HumanHandler
  | McpHandler
  | SqlHandler
  | ToolHandler
  | LlmHandler
  | AgentHandler
  | WorkerHandler
  | { kind: "expr"; expression: string }
  | { kind: "module"; path: string; exportName: string }
  /** Each argument is a template, and so is each value of `env`. */
  | { kind: "command"; argv: readonly string[]; cwd: string; env?: Readonly<Record<string, string>> }
  /** `call` is absent in a catalog restored from a run's snapshot. */
  | { kind: "function"; call?: HandlerFunction; sourceDigest?: string };

/** Marks a function that runs whatever program an agent names. It is a symbol, so no catalog can set or clear it. */
export const RUNS_AGENT_CODE = Symbol("runsAgentCode");

/** Whether it runs, with no sandbox, code that an agent chooses. No policy can judge what that will do. */
export function runsAgentCode(handler: Handler | undefined): boolean {
  if (handler?.kind === "function") return handler.call !== undefined && RUNS_AGENT_CODE in handler.call;
  return handler?.kind === "worker";
}
