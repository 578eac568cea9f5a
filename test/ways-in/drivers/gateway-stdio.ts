import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CLI, catalogWithServer } from "../command.js";
import { gatewayAgent } from "../gateway-agent.js";
import type { Start } from "../way-in.js";

export const start: Start = (setting) => {
  const args = [CLI, "gateway", "--file", catalogWithServer(setting), "--user", "ana"];
  return gatewayAgent(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
};
