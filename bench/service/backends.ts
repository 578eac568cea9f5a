import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import type { ServerOptions } from "../../dist/server/index.js";

export interface Setup {
  /** Beside the catalog. */
  options: ServerOptions & { db: string };
  remove(): Promise<void>;
}

/** One row of a table. */
export interface Backend {
  name: string;
  /** Why it cannot be measured here, if it cannot. */
  missing?: string | undefined;
  setUp(): Promise<Setup>;
}

const POSTGRES = process.env.RUMO_TEST_POSTGRES ?? "";
const TEMPORAL = process.env.RUMO_TEST_TEMPORAL ?? "";

export const sqlite: Backend = {
  name: "SQLite",
  async setUp() {
    const folder = mkdtempSync(join(tmpdir(), "rumo-bench-"));
    return { options: { db: join(folder, "rumo.db") }, remove: async () => rmSync(folder, { recursive: true }) };
  },
};

async function onPostgres(sql: string): Promise<void> {
  const client = new pg.Client({ connectionString: POSTGRES });
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

export const postgres: Backend = {
  name: "PostgreSQL",
  missing: POSTGRES ? undefined : "RUMO_TEST_POSTGRES holds no URL",
  async setUp() {
    const name = `rumo_bench_${randomBytes(6).toString("hex")}`;
    await onPostgres(`CREATE DATABASE ${name}`);
    const db = Object.assign(new URL(POSTGRES), { pathname: `/${name}` }).href;
    return { options: { db }, remove: () => onPostgres(`DROP DATABASE ${name} WITH (FORCE)`) };
  },
};

/** The worker has its own process, as in a cluster. In this one its SDK's async hooks would slow the other backends too. */
export const temporal: Backend = {
  name: "Temporal, one worker",
  missing: TEMPORAL ? postgres.missing : "RUMO_TEST_TEMPORAL holds no address",
  async setUp() {
    const database = await postgres.setUp();
    const taskQueue = `rumo-bench-${randomBytes(6).toString("hex")}`;
    const options = { db: database.options.db, temporal: { address: TEMPORAL, taskQueue } };
    const worker = fork(new URL("./worker-process.ts", import.meta.url), { execArgv: ["--import", "tsx"] });
    const exited = once(worker, "exit");
    worker.send(options);
    await Promise.race([once(worker, "message"), exited.then(() => Promise.reject(new Error("The worker failed.")))]);
    const remove = async (): Promise<void> => {
      if (worker.connected) worker.disconnect();
      await exited.then(database.remove);
    };
    return { options, remove };
  },
};
