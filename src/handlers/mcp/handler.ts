import type { McpHandler } from "../../model/mcp-handler.js";
import type { Attempt } from "../attempt.js";
import type { ConnectionPool } from "./pool.js";

/** The MCP servers of one invoker. The client library loads with the first call. */
export class McpServers {
  #pool: ConnectionPool | undefined;

  async call(handler: McpHandler, attempt: Attempt): Promise<unknown> {
    const [{ callTool }, { ConnectionPool }] = await Promise.all([import("./call.js"), import("./pool.js")]);
    this.#pool ??= new ConnectionPool();
    return callTool(handler, attempt, this.#pool);
  }

  async close(): Promise<void> {
    await this.#pool?.close();
  }
}
