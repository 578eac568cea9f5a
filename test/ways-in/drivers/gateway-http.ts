import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { catalogWithServer, startService } from "../command.js";
import { gatewayAgent } from "../gateway-agent.js";
import type { Start } from "../way-in.js";

export const start: Start = async (setting) => {
  const service = await startService(catalogWithServer(setting));
  const requestInit = { headers: { authorization: `Bearer ${service.key}` } };
  try {
    const agent = await gatewayAgent(
      new StreamableHTTPClientTransport(new URL("/v1/gateway", service.url), { requestInit }),
    );
    return { ...agent, close: () => agent.close().finally(service.close) };
  } catch (error) {
    await service.close();
    throw error;
  }
};
