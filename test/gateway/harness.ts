import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type CallToolResult, Client, type ClientCapabilities } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";
import type { ToolNotice } from "../../src/calls/notice.js";
import type { Run } from "../../src/model/run.js";
import { CLI, type CliOptions, runCli, tempProject } from "../support/cli.js";

export const SHOP = fileURLToPath(new URL("./shop-server.mjs", import.meta.url));
export const FILESYSTEM = fileURLToPath(
  new URL("../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js", import.meta.url),
);
export const ALLOW = [{ text: "permit (principal, action, resource);" }];
export const REVISIONS = [2025, 2026] as const;
export const PATIENTLY = { timeout: 60_000, interval: 25 };

/** The folder in which one shop server keeps its log and finds its behaviour. */
export class Shop {
  readonly folder = tempProject();

  /** Its entry in a catalog's `servers`. */
  entry(id = "shop", more: object = {}, env: object = {}): object {
    return { id, command: [process.execPath, SHOP], env: { SHOP_DIR: this.folder, SHOP_NAME: id, ...env }, ...more };
  }

  /** Starts it on HTTP, and gives its URL. */
  async listen(): Promise<string> {
    const child = spawn(process.execPath, [SHOP, "--http"], { env: { SHOP_DIR: this.folder } });
    onTestFinished(() => void child.kill("SIGKILL"));
    return String((await once(child.stdout, "data"))[0]).trim();
  }

  set(name: string, content: unknown = ""): void {
    writeFileSync(join(this.folder, "new"), JSON.stringify(content));
    renameSync(join(this.folder, "new"), join(this.folder, name));
  }

  unset(name: string): void {
    rmSync(join(this.folder, name));
  }

  logged(start: string): string[] {
    const log = join(this.folder, "log");
    return (existsSync(log) ? readFileSync(log, "utf8") : "").split("\n").filter((line) => line.startsWith(start));
  }

  get payments(): string[] {
    return this.logged("call pay");
  }

  get pid(): number {
    return Number(readFileSync(join(this.folder, "pid"), "utf8"));
  }
}

export interface ClientOptions {
  revision?: (typeof REVISIONS)[number];
  capabilities?: ClientCapabilities;
  prepare?(client: Client): void;
}

/** The official client. It counts the changes of the tool list that it is told of. */
export function newClient({ revision = 2025, capabilities, prepare }: ClientOptions): Client & { changes: number } {
  const onChanged = (): void => void client.changes++;
  const versionNegotiation = { mode: revision === 2025 ? "legacy" : { pin: "2026-07-28" } } as const;
  const listChanged = { tools: { autoRefresh: false, debounceMs: 0, onChanged } };
  const options = { capabilities, versionNegotiation, listChanged };
  const client = Object.assign(new Client({ name: "test", version: "1" }, options), { changes: 0 });
  prepare?.(client);
  onTestFinished(() => client.close());
  return client;
}

export interface Connected {
  client: ReturnType<typeof newClient>;
  pid: number;
  stderr(): string;
  call(name: string, input?: object, scope?: string): Promise<CallToolResult>;
  names(): Promise<string[]>;
}

export function callsOf(client: Client): Pick<Connected, "call" | "names"> {
  return {
    call: (name, input = {}, scope) =>
      client.callTool({ name, arguments: { ...input }, ...(scope && { _meta: { "rumo/scope": scope } }) }),
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
  };
}

export async function connectTo(args: string[], options: ClientOptions & CliOptions = {}): Promise<Connected> {
  const env = { XDG_DATA_HOME: tempProject(), NO_PROXY: "127.0.0.1", ...options.env } as Record<string, string>;
  const transport = new StdioClientTransport({
    command: process.execPath,
    args,
    cwd: options.cwd,
    env,
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr?.on("data", (chunk) => {
    stderr += chunk;
  });
  const client = newClient(options);
  await client.connect(transport).catch((error) => {
    throw new Error(`${error}\n${stderr}`);
  });
  return { client, pid: transport.pid ?? 0, stderr: () => stderr, ...callsOf(client) };
}

export function gatewayIn(
  cwd: string,
  options: ClientOptions & CliOptions = {},
  ...args: string[]
): Promise<Connected> {
  return connectTo([CLI, "gateway", ...args], { ...options, cwd });
}

export function project(catalog: object): string {
  return tempProject({ "rumo.json": catalog });
}

export function noticeIn(result: CallToolResult): ToolNotice & { runId: string } {
  return result._meta?.["rumo/notice"] as ToolNotice & { runId: string };
}

export function textIn({ content }: CallToolResult): string {
  return content.map((block) => (block.type === "text" ? block.text : "")).join("\n");
}

export async function shown(runId: string, options: CliOptions): Promise<Run> {
  return (await runCli(["show", runId, "--json"], options)).json<Run>();
}

/** As a person does, from another process. */
export async function approve(runId: string, options: CliOptions, ...flags: string[]): Promise<void> {
  const fingerprint = (await shown(runId, options)).confirmation?.fingerprint ?? "";
  const result = await runCli(["approve", runId, "--fingerprint", fingerprint, "--json", ...flags], options);
  expect(result.json()).toMatchObject({ runId });
  expect(result.json()).not.toHaveProperty("error");
}
