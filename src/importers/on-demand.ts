import type { ImportResult } from "./imported.js";
import type { McpImportOptions } from "./mcp/server.js";
import type { OpenApiImportOptions } from "./openapi/import.js";

export type { ImportResult, McpImportOptions, OpenApiImportOptions };

/**
 * Makes a catalog from a Swagger 2.0 or OpenAPI 3 file. Nothing is fetched or called.
 * @example const { catalog } = await importOpenApi("petstore.yaml");
 */
export async function importOpenApi(file: string, options: OpenApiImportOptions = {}): Promise<ImportResult> {
  const importer = await import("./openapi/import.js");
  return importer.importOpenApi(file, options);
}

/**
 * Makes a catalog from an MCP server's tools. It starts or connects to the server, and calls no tool.
 * @example const { catalog } = await importMcp({ command: ["node", "server.mjs"] });
 */
export async function importMcp(options: McpImportOptions): Promise<ImportResult> {
  const importer = await import("./mcp/import.js");
  return importer.importMcp(options);
}
