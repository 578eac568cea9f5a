import { Client, type Root } from "@modelcontextprotocol/client";
import type { Connection } from "./connection.js";
import { RUMO } from "./identity.js";

export const LISTS = ["tools", "resources", "prompts"] as const;
export type ListName = (typeof LISTS)[number];

/** What the owner of a lasting connection hears from its server, and offers to it. */
export interface ConnectionHooks {
  /** With this, the server is told that it may ask for roots. */
  roots?: (() => Promise<readonly Root[]>) | undefined;
  onListChanged?(list: ListName): void;
  /** It has ended, and not by `close`. */
  onLost?(connection: Connection): void;
  onStderr?(text: string): void;
}

export function clientWith({ roots, onListChanged }: ConnectionHooks, mode: "auto" | "legacy"): Client {
  const watch = (list: ListName) => ({ autoRefresh: false, debounceMs: 0, onChanged: () => onListChanged?.(list) });
  const client = new Client(RUMO, {
    versionNegotiation: { mode },
    // Answering a server's request for input would send the call again.
    inputRequired: { autoFulfill: false },
    capabilities: roots && { roots: { listChanged: true } },
    listChanged: onListChanged && Object.fromEntries(LISTS.map((list) => [list, watch(list)])),
  });
  if (roots !== undefined) client.setRequestHandler("roots/list", async () => ({ roots: [...(await roots())] }));
  // The option above hears only a server that said it would announce its changes.
  for (const list of onListChanged === undefined ? [] : LISTS)
    client.setNotificationHandler(`notifications/${list}/list_changed`, () => onListChanged?.(list));
  return client;
}
