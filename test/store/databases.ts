import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { afterAll, describe, it, onTestFinished } from "vitest";
import { openStore } from "../../src/store/open.js";
import type { Store } from "../../src/store/store.js";
import { postgresUrl } from "../support/services.js";

/** Gives the location of a database that is blank, and that lasts until the test ends. */
export type NewDatabase = () => Promise<string>;

export function newFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "rumo-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function newSqlite(): Promise<string> {
  return join(newFolder(), "rumo.db");
}

/** Closed when the test ends. */
export async function open(location: string, options?: Parameters<typeof openStore>[1]): Promise<Store> {
  const store = await openStore(location, options);
  onTestFinished(() => store.close());
  return store;
}

export async function onServer(url: string, sql: string): Promise<void> {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

export function describePostgres(title: string, body: (newDatabase: NewDatabase) => void): void {
  describe(`${title} on PostgreSQL`, () => {
    const server = postgresUrl();
    if (server === undefined) {
      it.skip("is skipped: RUMO_TEST_POSTGRES holds no URL", () => undefined);
      return;
    }
    // Making a database is slow, so each is emptied and used again.
    const made: string[] = [];
    const free: string[] = [];
    afterAll(async () => {
      for (const name of made) await onServer(server, `DROP DATABASE ${name} WITH (FORCE)`);
    }, 60_000);
    body(async () => {
      const name = free.pop() ?? `rumo_test_${randomBytes(6).toString("hex")}`;
      const url = new URL(server);
      url.pathname = `/${name}`;
      if (made.includes(name)) {
        await onServer(url.href, "DROP SCHEMA IF EXISTS rumo CASCADE");
      } else {
        await onServer(server, `CREATE DATABASE ${name}`);
        made.push(name);
      }
      onTestFinished(() => void free.push(name));
      return url.href;
    });
  });
}

export function describeStores(title: string, body: (newDatabase: NewDatabase) => void): void {
  describe(`${title} on SQLite`, () => body(newSqlite));
  describePostgres(title, body);
}
