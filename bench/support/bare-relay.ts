// The least that a gateway on the official SDK can do: it passes each call on, and judges and records nothing.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const client = new Client({ name: "relay", version: "1" });
await client.connect(
  new StdioClientTransport({ command: process.execPath, args: process.argv.slice(2), stderr: "ignore" }),
);

const server = new Server({ name: "relay", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler("tools/list", () => client.listTools());
server.setRequestHandler("tools/call", ({ params }) => client.callTool(params));
await server.connect(new StdioServerTransport());
process.stdin.on("end", () => client.close());
