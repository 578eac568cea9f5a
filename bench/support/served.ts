import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** A folder with a catalog and a store, and the real `rumo serve` on them. It reads Linux's `/proc`. */
export class Served {
  readonly folder = mkdtempSync(join(tmpdir(), "rumo-bench-"));
  private readonly nodeOptions: readonly string[];
  private child: ChildProcess | undefined;
  private url = "";

  constructor(catalog: object, nodeOptions: readonly string[] = []) {
    this.nodeOptions = nodeOptions;
    writeFileSync(join(this.folder, "rumo.json"), JSON.stringify(catalog));
  }

  newKey(tenant: string): string {
    const args = [CLI, "keys", "create", "--tenant", tenant, "--user", "ana", "--json"];
    return JSON.parse(execFileSync(process.execPath, args, { cwd: this.folder, encoding: "utf8" })).key;
  }

  async start(): Promise<void> {
    const args = [...this.nodeOptions, CLI, "serve", "--port", "0", "--json"];
    const child = spawn(process.execPath, args, { cwd: this.folder, stdio: ["ignore", "pipe", "pipe"] });
    this.child = child;
    let [printed, log] = ["", ""];
    child.stderr.on("data", (chunk) => {
      log = (log + chunk).slice(-4000);
    });
    child.once("exit", () => {
      if (this.child === child) throw new Error(`The server died: ${log}`);
    });
    while (!printed.includes("}")) printed += (await once(child.stdout, "data"))[0];
    this.url = JSON.parse(printed).url;
  }

  async stop(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    if (child?.kill("SIGTERM")) await once(child, "exit");
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** The answer's bytes. Parsing a long one would hold this process up, and with it the requests that it times. */
  async send(key: string, path: string, body?: object): Promise<Buffer[]> {
    const request = { method: body ? "POST" : "GET", body: body && JSON.stringify(body) };
    const response = await fetch(this.url + path, { ...request, headers: { authorization: `Bearer ${key}` } });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    const chunks: Buffer[] = [];
    for await (const chunk of response.body ?? []) chunks.push(Buffer.from(chunk));
    return chunks;
  }

  async call<Answer>(key: string, path: string, body?: object): Promise<Answer> {
    return JSON.parse(Buffer.concat(await this.send(key, path, body)).toString());
  }

  /** Of the serving thread. Another analyses tasks once a minute, whatever becomes of the runs. */
  get cpuMs(): number {
    return Number.parseInt(readFileSync(`/proc/${this.child?.pid}/schedstat`, "utf8"), 10) / 1e6;
  }

  get peakMb(): number {
    return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${this.child?.pid}/status`, "utf8"))?.[1]) / 1024;
  }
}
