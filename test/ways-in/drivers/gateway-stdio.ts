import { fileURLToPath } from "node:url";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { gatewayAgent, gatewayCatalog } from "../gateway-agent.js";
import type { Start } from "../way-in.js";

const CLI = fileURLToPath(new URL("../../../dist/cli/main.js", import.meta.url));

export const start: Start = (setting) =>
  gatewayAgent(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, "gateway", "--file", gatewayCatalog(setting), "--user", "ana"],
      stderr: "ignore",
    }),
  );
