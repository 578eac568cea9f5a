import type { ChildProcess, StdioOptions, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { killTagged, watchdog } from "./watchdog.js";

/** Windows has none. There the system itself ends a child with its parent. */
const HAS_GROUPS = process.platform !== "win32";
/** How often a group whose leader has gone is looked at, so that its id is forgotten before another can take it. */
const LEADERLESS_CHECK_MS = 50;

/** On Windows a `.cmd` file, such as `npx`, needs a shell. Only a server gets one, since no fact is among its arguments. */
function spawnerOf(isServer: boolean): typeof spawn {
  if (isServer && !HAS_GROUPS) return createRequire(import.meta.url)("cross-spawn");
  return process.getBuiltinModule("node:child_process").spawn;
}

export interface GroupOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** With none it gets no pipe either, since some programs would read that in place of their folder. */
  input?: string | undefined;
  /** A server's standard input stays open. It is promised exactly its `env`, so it carries no tag. */
  isServer?: boolean;
  /** Whether what it started may go on once it has exited with status 0, as a service that it was to start must. */
  mayLeaveProcesses?: boolean;
}

/**
 * A program, started with no shell, and all that it starts. They die with this process, however that ends: otherwise
 * they would go on with no time-out, beside the second copy that a person starts by settling a write with `retry`.
 */
export class ProcessGroup {
  readonly leader: ChildProcess;
  /** How the leader ended, once its pipes have closed and the rest are dealt with. Rejects if it could not start. */
  readonly ended: Promise<{ status: number | null; signal: NodeJS.Signals | null }>;
  readonly #tag = randomUUID();
  /** Absent once the group is empty, since the system may then give the id to another. */
  #id: number | undefined;
  #killing: Promise<void> | undefined;

  constructor([program = "", ...parameters]: readonly string[], options: GroupOptions) {
    const { cwd, input, isServer = false, mayLeaveProcesses = false } = options;
    if (HAS_GROUPS && !watchdog.ensure()) {
      throw new Error("/bin/sh, which ends Rumo's child processes if Rumo dies, did not start");
    }
    const env = isServer ? options.env : { ...options.env, RUMO_PROCESS_TAG: this.#tag };
    const stdio: StdioOptions = [input === undefined && !isServer ? "ignore" : "pipe", "pipe", "pipe"];
    watchdog.add(this.#tag);
    try {
      this.leader = spawnerOf(isServer)(program, parameters, {
        cwd,
        env,
        stdio,
        detached: HAS_GROUPS,
        windowsHide: true,
      });
    } catch (error) {
      this.#release();
      throw error;
    }
    if (HAS_GROUPS && this.leader.pid !== undefined) {
      this.#id = -this.leader.pid;
      watchdog.add(String(this.#id));
    }
    // A program need not read its input.
    this.leader.stdin?.on("error", () => undefined);
    if (!isServer) this.leader.stdin?.end(input);
    this.ended = this.#follow(mayLeaveProcesses).finally(() => this.#release());
  }

  get started(): boolean {
    return this.leader.pid !== undefined;
  }

  signal(signal: NodeJS.Signals | 0): void {
    if (!HAS_GROUPS) this.leader.kill(signal);
    try {
      if (this.#id !== undefined) process.kill(this.#id, signal);
    } catch {
      this.#forgetId();
    }
  }

  /** It closes the pipes too: a process that could not be found may still hold them, and `ended` would never come. */
  kill(): void {
    this.#killProcesses();
    for (const stream of this.leader.stdio) stream?.destroy();
  }

  #follow(mayLeaveProcesses: boolean): ProcessGroup["ended"] {
    let check: NodeJS.Timeout | undefined;
    this.leader.on("exit", (status) => {
      if (status !== 0 || !mayLeaveProcesses) this.#killProcesses();
      else this.signal(0);
      if (this.#id !== undefined) check = setInterval(() => this.signal(0), LEADERLESS_CHECK_MS).unref();
    });
    return new Promise((resolve, reject) => {
      this.leader.on("error", (error) => this.started || reject(error));
      this.leader.on("close", async (status, signal) => {
        await this.#killing;
        clearInterval(check);
        resolve({ status, signal });
      });
    });
  }

  #killProcesses(): void {
    this.signal("SIGKILL");
    this.#killing ??= killTagged(this.#tag);
  }

  #forgetId(): void {
    if (this.#id !== undefined) watchdog.drop(String(this.#id));
    this.#id = undefined;
  }

  #release(): void {
    this.#forgetId();
    watchdog.drop(this.#tag);
  }
}
