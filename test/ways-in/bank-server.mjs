// The bank's tools as an MCP server on stdio. Its arguments are the bank's URL, and the tools to offer.
import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const [bank, ...names] = process.argv.slice(2);
const server = new Server({ name: "bank", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler("tools/list", () => ({
  tools: names.map((name) => ({
    name,
    inputSchema: { type: "object" },
    annotations: { readOnlyHint: name === "get_account" },
  })),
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
