import type { ImportResult } from "../importers/imported.js";
import type { McpImportOptions } from "../importers/mcp/server.js";
import type { OpenApiImportOptions } from "../importers/openapi/import.js";

export type { ImportResult, McpImportOptions, OpenApiImportOptions };

/** Makes a catalog from a Swagger 2.0 or OpenAPI 3 file. Nothing is fetched or called. */
export async function importOpenApi(file: string, options: OpenApiImportOptions = {}): Promise<ImportResult> {
  const importer = await import("../importers/openapi/import.js");
  return importer.importOpenApi(file, options);
}

/** Makes a catalog from an MCP server's tools. It starts or connects to the server, and calls no tool. */
export async function importMcp(options: McpImportOptions): Promise<ImportResult> {
  const importer = await import("../importers/mcp/import.js");
  return importer.importMcp(options);
}
