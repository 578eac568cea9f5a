/** Every string but `cwd` is a template, which may read `env` alone. */
export type McpServer =
  | { command: readonly string[]; cwd: string; env?: Readonly<Record<string, string>> }
  | { url: string; headers?: Readonly<Record<string, string>> };

export interface McpHandler {
  kind: "mcp";
  server: McpServer;
  tool: string;
  /** One page is meant, though the result says that there are more. */
  next?: false;
  /** Strings at any depth are templates. Without it, the input. */
  arguments?: Readonly<Record<string, unknown>>;
  /** Of the tool's definition when it was imported. */
  digest?: string;
}
