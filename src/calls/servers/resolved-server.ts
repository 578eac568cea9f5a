import type { Env } from "../../handlers/environment.js";
import { checkedHeaders } from "../../handlers/http/headers.js";
import type { ServerAddress } from "../../handlers/mcp/connection.js";
import { messageOf } from "../../model/diagnostic.js";
import { newFacts } from "../../model/facts.js";
import type { McpServer } from "../../model/mcp-handler.js";
import type { Principal } from "../../model/principal.js";
import type { ToolServer } from "../../model/tool.js";
import { compileTemplate, renderText, templatesIn } from "../../policy/template.js";

/** A server with its templates rendered, or with the reason why they cannot be. */
export type ResolvedServer = Pick<ToolServer, "id" | "prefix"> & { secrets?: readonly string[] } & (
    | { address: ServerAddress; problem?: undefined }
    | { address?: undefined; problem: string }
  );

export function resolveServer({ id, prefix, server }: ToolServer, env: Env, principal: Principal): ResolvedServer {
  try {
    // What it is handed from the environment is a secret, whatever its name.
    const handed = templatesIn("url" in server ? server : server.env).flatMap((each) => compileTemplate(each).envNames);
    return {
      id,
      prefix,
      address: addressOf(server, env, principal),
      secrets: handed.flatMap((name) => env[name] ?? []),
    };
  } catch (error) {
    return { id, prefix, problem: messageOf(error) };
  }
}

function addressOf(server: McpServer, env: Env, principal: Principal): ServerAddress {
  const scope = { facts: newFacts(), principal, now: 0, env };
  const render = (source: string): string => {
    const rendered = renderText(source, scope);
    if (rendered.known) return rendered.value;
    const missing = compileTemplate(source).envNames.find((name) => env[name] === undefined);
    throw new Error(missing === undefined ? rendered.reason : `The environment variable ${missing} is not set.`);
  };
  const renderAll = (templates: Readonly<Record<string, string>> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(templates).map(([name, source]) => [name, render(source)]));
  if (!("url" in server)) return { command: server.command.map(render), cwd: server.cwd, env: renderAll(server.env) };
  // Every header of a server is taken for a secret, so none needs noting.
  return {
    url: render(server.url).trim(),
    headers: checkedHeaders(renderAll(server.headers), { noteCredential() {} }),
  };
}
