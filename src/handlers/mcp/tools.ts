import { type Client, type RequestOptions, specTypeSchemas, type Tool } from "@modelcontextprotocol/client";
import { z } from "zod";
import { digestOf } from "../../model/digest.js";
import { isRecord } from "../../model/facts.js";
import { forSdk, fromSdk } from "./long-numbers.js";

export const MAX_PAGES = 1000;
/** The SDK's own schema would refuse the whole page for one tool. */
const PAGE = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export interface ToolList {
  tools: Tool[];
  /** What is wrong with each tool that cannot be used, by its name. */
  unusable: Map<string, string>;
}

/** Every page of a server's tools, fresh. A list is never cut short: one that would not end is an error. */
export async function listTools(client: Client, options: RequestOptions): Promise<ToolList> {
  const list: ToolList = { tools: [], unusable: new Map() };
  if (client.getServerCapabilities()?.tools === undefined) return list;
  const cursors = new Set<string>();
  let cursor: string | undefined;
  while (cursors.size < MAX_PAGES) {
    const params = cursor === undefined ? {} : { cursor };
    const page = await client.request({ method: "tools/list", params }, PAGE, options);
    for (const tool of page.tools) addTool(list, tool);
    cursor = page.nextCursor ?? undefined;
    if (cursor === undefined || cursor === "") return list;
    if (cursors.has(cursor)) {
      throw new Error(`Page ${cursors.size + 1} of its tools repeats a cursor, so the list would never end`);
    }
    cursors.add(cursor);
  }
  throw new Error(`It lists more than ${MAX_PAGES} pages of tools`);
}

/** A name with two meanings could call either, so neither can be used. */
export function distinct({ tools, unusable }: ToolList): ToolList {
  const byName = new Map<string, Tool>();
  for (const tool of tools) {
    const known = byName.get(tool.name);
    if (known && toolDigest(known) !== toolDigest(tool)) unusable.set(tool.name, "two tools have that name");
    byName.set(tool.name, tool);
  }
  return { tools: [...byName.values()].filter(({ name }) => !unusable.has(name)), unusable };
}

function addTool({ tools, unusable }: ToolList, listed: unknown): void {
  const { inputSchema: given = {}, ...fields } = withoutNulls(listed);
  // Servers write `{}`, or nothing, for a tool with no arguments. Arguments are always an object.
  const inputSchema = isRecord(given) ? { type: "object", ...withoutNulls(given, ["properties", "required"]) } : given;
  const checked = specTypeSchemas.Tool["~standard"].validate({ ...fields, inputSchema });
  if (checked.issues === undefined && fields.name !== "") {
    tools.push(fromSdk(checked.value));
    return;
  }
  const name =
    typeof fields.name === "string" && fields.name !== "" ? fields.name : `number ${tools.length + unusable.size + 1}`;
  const { path = [], message } = checked.issues?.[0] ?? { path: ["name"], message: "it is empty" };
  unusable.set(name, `its definition breaks the protocol at \`${path.join(".")}\` (${message})`);
}

/** Some languages write `null` for what is absent. */
function withoutNulls(value: unknown, among?: readonly string[]): Record<string, unknown> {
  const entries = Object.entries(isRecord(value) ? value : {});
  return Object.fromEntries(entries.filter(([key, field]) => field !== null || among?.includes(key) === false));
}

/** Covers all that a person or a model would judge the tool by. Catalogs store it, so it must never change. */
export function toolDigest({ name, title, description, inputSchema, outputSchema, annotations }: Tool): string {
  const judged = forSdk({ name, title, description, inputSchema, outputSchema, annotations });
  const asDouble = (digits: string): unknown => (Number.isFinite(Number(digits)) ? Number(digits) : digits);
  return `sha256:${digestOf(fromSdk(judged, asDouble))}`;
}
