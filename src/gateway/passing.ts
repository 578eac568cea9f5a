import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Upstream } from "../calls/servers/upstream.js";
import { within } from "../calls/servers/within.js";
import { AnsweredError, type Relay, requestOn } from "../handlers/mcp/link-request.js";
import { MAX_PAGES } from "../handlers/mcp/tools.js";
import { messageOf } from "../model/diagnostic.js";
import { isRecord } from "../model/facts.js";

export type Fields = Record<string, unknown>;

/** Nothing is judged or dropped on the way: the client reads the result as it would the server's. */
const AS_IT_IS = z.looseObject({});
/** For one server's list, so that one which hangs does not hide the others'. */
const LISTING_MS = 10_000;

/** Passes one request on. A server's own error comes back as it is. */
export async function pass(upstream: Upstream, method: string, params: Fields, relay: Relay): Promise<Fields> {
  const { link } = upstream;
  if (!link.isUp) await within(LISTING_MS, link.refresh());
  // The rest of `_meta` describes the client's connection to the gateway.
  const { _meta, ...own } = params;
  try {
    return await requestOn(link, relay, (client, options) =>
      client.request({ method, params: own }, AS_IT_IS, options),
    );
  } catch (error) {
    throw error instanceof AnsweredError ? new ProtocolError(error.code, error.text, error.data) : error;
  }
}

/** Every page of one list, from each of these servers that is up. One that fails costs only its own entries. */
export async function gather(
  upstreams: readonly Upstream[],
  method: string,
  field: string,
): Promise<{ upstream: Upstream; entry: Fields }[]> {
  const lists = upstreams.map(async (upstream) => {
    const entries = await allPages(upstream, method, field).catch((error: unknown) => {
      report(upstream, error);
      return [];
    });
    return entries.map((entry) => ({ upstream, entry }));
  });
  return (await Promise.all(lists)).flat();
}

function report({ link: { owner } }: Upstream, error: unknown): void {
  // A server with resources need have no templates.
  if (error instanceof ProtocolError && error.code === ProtocolErrorCode.MethodNotFound) return;
  owner.onTrouble(`A list of the ${owner.label} is left out. ${messageOf(error)}`);
}

async function allPages(upstream: Upstream, method: string, field: string): Promise<Fields[]> {
  const entries: Fields[] = [];
  const signal = AbortSignal.timeout(LISTING_MS);
  let cursor: unknown;
  for (let pages = 0; upstream.link.isUp && pages < MAX_PAGES; pages++) {
    const page = await pass(upstream, method, cursor ? { cursor } : {}, { signal });
    entries.push(...[page[field]].flat().filter(isRecord));
    cursor = page.nextCursor;
    if (!cursor) return entries;
  }
  if (cursor) throw new Error("It has no last page.");
  return entries;
}
