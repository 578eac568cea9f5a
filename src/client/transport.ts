import { parseJson, stringifyJson } from "../model/json.js";
import { ApiError } from "./api-error.js";

export interface ClientOptions {
  /** The service's address. In a page that the service itself serves, `"."` will do. */
  url: string;
  /** An API key or an OIDC token. A function is asked before each request. */
  key: string | (() => string | Promise<string>);
  /** With a delegate's key: the user whom it acts for. */
  onBehalfOf?: string;
  fetch?: typeof fetch;
}

export interface RequestOptions {
  query?: object;
  body?: unknown;
  headers?: Readonly<Record<string, string>>;
  signal?: AbortSignal | undefined;
}

/** Resolves to a response that succeeded, or rejects with an `ApiError`. */
export async function send(
  client: ClientOptions,
  method: string,
  path: string,
  options: RequestOptions,
): Promise<Response> {
  const { url, key, onBehalfOf, fetch: fetcher = fetch } = client;
  const { query = {}, body, signal } = options;
  const headers = new Headers(options.headers);
  headers.set("authorization", `Bearer ${typeof key === "string" ? key : await key()}`);
  if (onBehalfOf !== undefined) headers.set("rumo-on-behalf-of", encodeURIComponent(onBehalfOf));
  if (body !== undefined) headers.set("content-type", "application/json");

  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) search.set(name, value instanceof Date ? value.toISOString() : String(value));
  }
  const target = `${url.replace(/\/+$/, "")}${path}${search.size > 0 ? `?${search}` : ""}`;
  const response = await fetcher(target, {
    method,
    headers,
    signal,
    body: body === undefined ? undefined : stringifyJson(body),
  });
  if (response.ok) return response;
  throw await ApiError.of(response);
}

export async function request<Answer>(
  client: ClientOptions,
  method: string,
  path: string,
  options: RequestOptions = {},
): Promise<Answer> {
  return parseJson(await (await send(client, method, path, options)).text()) as Answer;
}

/** A response's text as it arrives, with its byte order mark if it has one. */
export async function* textOf(response: Response): AsyncGenerator<string> {
  if (response.body === null) return;
  const reader = response.body.pipeThrough(new TextDecoderStream("utf-8", { ignoreBOM: true })).getReader();
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) yield chunk.value;
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}

/** One segment of a path. A URL reads `.` and `..` as moves, however they are encoded. */
export function segment(id: string): string {
  if (typeof id !== "string" || /^\.{0,2}$/.test(id)) throw ApiError.invalidOption(`"${id}" is not an id.`);
  return encodeURIComponent(id);
}
