import type { Client, RequestOptions, Tool } from "@modelcontextprotocol/client";
import { digestOf } from "../../model/digest.js";

const MAX_PAGES = 1000;

/** Every page of a server's tools, fresh. A list is never cut short: one that would not end is an error. */
export async function listTools(client: Client, options: RequestOptions): Promise<Tool[]> {
  if (client.getServerCapabilities()?.tools === undefined) return [];
  const tools: Tool[] = [];
  const cursors = new Set<string>();
  let cursor: string | undefined;
  while (cursors.size < MAX_PAGES) {
    const params = cursor === undefined ? {} : { cursor };
    const page = await client.request({ method: "tools/list", params }, options);
    for (const tool of page.tools) tools.push(tool);
    cursor = page.nextCursor;
    if (cursor === undefined || cursor === "") return tools;
    if (cursors.has(cursor)) {
      throw new Error(`Page ${cursors.size + 1} of its tools repeats a cursor, so the list would never end`);
    }
    cursors.add(cursor);
  }
  throw new Error(`It lists more than ${MAX_PAGES} pages of tools`);
}

/** Covers all that a person or a model would judge the tool by. Catalogs store it, so it must never change. */
export function toolDigest({ name, title, description, inputSchema, outputSchema, annotations }: Tool): string {
  return `sha256:${digestOf({ name, title, description, inputSchema, outputSchema, annotations })}`;
}
