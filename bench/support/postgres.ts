import { randomBytes } from "node:crypto";
import pg from "pg";

const SERVER = process.env.RUMO_TEST_POSTGRES ?? "";

/** Why nothing can be measured on PostgreSQL here, if so. */
export const MISSING_POSTGRES = SERVER ? undefined : "RUMO_TEST_POSTGRES holds no URL";

async function onServer(sql: string): Promise<void> {
  const client = new pg.Client({ connectionString: SERVER });
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

export async function newDatabase(): Promise<{ url: string; remove(): Promise<void> }> {
  const name = `rumo_bench_${randomBytes(6).toString("hex")}`;
  await onServer(`CREATE DATABASE ${name}`);
  const url = Object.assign(new URL(SERVER), { pathname: `/${name}` }).href;
  return { url, remove: () => onServer(`DROP DATABASE ${name} WITH (FORCE)`) };
}
