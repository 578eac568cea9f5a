import { z } from "zod";
import type { McpHandler, McpServer } from "../../../model/mcp-handler.js";
import { CALL_VARIABLES, type Snippet, templatesAt } from "../../snippet.js";
import { complain, data, listOf, mapOf, object, scalarText, text } from "../primitives.js";
import { address, headers } from "./http.js";
import type { HandlerKind } from "./kind.js";

const digest = z.string().superRefine((value, context) => {
  if (/^sha256:[0-9a-f]{64}$/.test(value)) return;
  complain(context, "is not the digest of a tool", { hint: "`rumo import mcp` writes it." });
});

export const SERVER_FIELDS = {
  command: listOf(scalarText).describe("Starts a server on stdio, in the catalog's folder, with no shell.").optional(),
  env: mapOf(scalarText).describe("With `command`: the server's environment variables.").optional(),
  url: address.describe("A server on streamable HTTP, in place of `command`.").optional(),
  headers: headers.describe("With `url`: header templates.").optional(),
};

export const CALL_FIELDS = {
  arguments: mapOf(data).describe("The tool's arguments. Strings are templates. Default: the input.").optional(),
  next: z.literal(false).describe("One page is meant, though the result says that there are more.").optional(),
};

const fields = object({
  tool: text.describe("The tool's name on the server."),
  ...SERVER_FIELDS,
  ...CALL_FIELDS,
  digest: digest.describe("The call is refused if the tool's definition no longer has this digest.").optional(),
});

function load(given: z.output<typeof fields>, context: z.RefinementCtx): McpHandler {
  const { command, env, url, headers, ...call } = given;
  return { kind: "mcp", server: serverOf({ command, env, url, headers }, context), ...call };
}

export function serverOf(
  { command, env, url, headers }: z.output<z.ZodObject<typeof SERVER_FIELDS>>,
  context: z.RefinementCtx,
): McpServer {
  if (url !== undefined && command === undefined && env === undefined) return { url, headers };
  if (command !== undefined && command.length > 0 && url === undefined && headers === undefined) {
    return { command, env, cwd: "." };
  }
  return complain(context, "needs either `command` or `url`", {
    hint: "Give `command` and perhaps `env`, or `url` and perhaps `headers`.",
  });
}

/** No fact may choose the server: its connection outlives the run. */
export function serverSnippets(server: McpServer): Snippet[] {
  return templatesAt({ ...server, cwd: undefined }, [], ["env"]);
}

function snippets(handler: McpHandler): Snippet[] {
  return [...serverSnippets(handler.server), ...templatesAt(handler.arguments, ["arguments"], CALL_VARIABLES)];
}

export const mcp = {
  schema: fields.transform(load).describe("A tool on an MCP server."),
  writes: () => "by default",
  snippets,
  anchor: (handler, folderOf) =>
    "url" in handler.server ? handler : { ...handler, server: { ...handler.server, cwd: folderOf("command") } },
} satisfies HandlerKind<McpHandler>;
