// The bank's tools as an MCP server on stdio. Its argument is the bank's URL.
import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const bank = process.argv[2];
const server = new Server({ name: "bank", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler("tools/list", () => ({
  tools: ["get_account", "transfer"].map((name) => ({ name, inputSchema: { type: "object" } })),
}));
server.setRequestHandler("tools/call", async ({ params: { name, arguments: input } }) => {
  const response = await (name === "transfer"
    ? fetch(`${bank}/transfers`, { method: "POST", body: JSON.stringify(input) })
    : fetch(`${bank}/accounts/${input.id}`));
  if (!response.ok) throw new Error(`The bank answered ${response.status}.`);
  const text = await response.text();
  return { content: [{ type: "text", text }], structuredContent: JSON.parse(text) };
});
await server.connect(new StdioServerTransport());
