import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { findProgram } from "./services.js";

const run = promisify(execFile);
const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const START_LIMIT_MS = 120_000;

/** A throwaway server on a free loopback port. Its data outlasts `crash`, and goes with `remove`. */
export interface TestServer {
  address: string;
  start(): Promise<void>;
  /** Stops it with no chance to tidy up. */
  crash(): Promise<void>;
  remove(): Promise<void>;
}

/** The folder of PostgreSQL's own programs, which Debian keeps off the PATH. */
export function findPostgres(): string | undefined {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  const folders = versions.sort((a, b) => Number(b) - Number(a)).map((name) => join(DEBIAN_POSTGRES, name, "bin"));
  const initdb = findProgram("initdb", folders);
  return initdb && dirname(realpathSync(initdb));
}

export async function startPostgres(programs: string): Promise<TestServer> {
  const folder = mkdtempSync(join(tmpdir(), "rumo-postgres-"));
  const data = join(folder, "data");
  const port = await freePort();
  // PostgreSQL refuses to run as root.
  const isRoot = process.getuid?.() === 0;
  const call = async (name: string, ...args: string[]): Promise<void> => {
    const program = join(programs, name);
    if (isRoot) await run("runuser", ["-u", "postgres", "--", program, ...args], { cwd: folder });
    else await run(program, args, { cwd: folder });
  };
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c max_connections=300`;
  const control = (...args: string[]): Promise<void> => call("pg_ctl", "-D", data, "-w", "-t", "120", ...args);
  return started(folder, {
    address: `postgres://postgres@127.0.0.1:${port}/postgres`,
    async start() {
      if (!existsSync(data)) {
        if (isRoot) await run("chown", ["postgres", folder]);
        await call("initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
      }
      await control("-l", join(folder, "log"), "-o", settings, "start");
    },
    async crash() {
      if (existsSync(join(data, "postmaster.pid"))) await control("-m", "immediate", "stop");
    },
  });
}

export async function startTemporal(program: string): Promise<TestServer> {
  const folder = mkdtempSync(join(tmpdir(), "rumo-temporal-"));
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const env = { PATH: process.env.PATH, HOME: folder, TEMPORAL_VERSION_CHECK_DISABLED: "1" };
  const args = [
    ...["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", String(port), "--log-level", "never"],
    ...["--db-filename", join(folder, "temporal.db")],
    // A killed process loses nothing by these, and a slow disk would otherwise set the pace.
    ...["--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=OFF"],
    ...["--dynamic-config-value", "frontend.enableServerVersionCheck=false"],
  ];
  const answers = (): Promise<unknown> =>
    run(program, ["workflow", "count", "--address", address], { env, timeout: 20_000 });
  return spawned(folder, address, [program, ...args], env, answers);
}

/** A server that is one child process. It has started when `answers` gives something true. */
export function spawned(
  folder: string,
  address: string,
  [program = "", ...args]: readonly string[],
  env: NodeJS.ProcessEnv,
  answers: () => Promise<unknown>,
): Promise<TestServer> {
  let child: ChildProcess | undefined;
  const isRunning = (): boolean => child?.exitCode === null && child.signalCode === null;
  return started(folder, {
    address,
    async start() {
      child = spawn(program, args, { env, stdio: ["ignore", "ignore", "inherit"] });
      const givesUpAt = Date.now() + START_LIMIT_MS;
      while (!(await answers().catch(() => false))) {
        if (!isRunning() || Date.now() > givesUpAt) throw new Error(`${program} did not start on ${address}.`);
        await sleep(300);
      }
    },
    async crash() {
      if (child === undefined || !isRunning()) return;
      child.kill("SIGKILL");
      await once(child, "exit");
    },
  });
}

async function started(folder: string, server: Omit<TestServer, "remove">): Promise<TestServer> {
  const remove = (): Promise<void> => server.crash().finally(() => rmSync(folder, { recursive: true, force: true }));
  try {
    await server.start();
    return { ...server, remove };
  } catch (error) {
    await remove();
    throw error;
  }
}

/**
 * It lies below the range that the system hands to outgoing connections, one of which could otherwise take it
 * while its server is down.
 */
export async function freePort(): Promise<number> {
  for (;;) {
    const probe = createServer().listen(15_000 + Math.floor(Math.random() * 15_000), "127.0.0.1");
    try {
      await once(probe, "listening");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") continue;
      throw error;
    }
    const { port } = probe.address() as AddressInfo;
    await new Promise((resolve) => probe.close(resolve));
    return port;
  }
}
