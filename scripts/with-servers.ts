// Runs a command with a throwaway PostgreSQL and Temporal, and removes both however it ends.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter } from "node:path";
import { findPostgres, startPostgres, startTemporal, type TestServer } from "../test/support/servers.js";
import { findProgram } from "../test/support/services.js";

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

const [command = fail("Usage: tsx scripts/with-servers.ts COMMAND [ARGUMENT…]"), ...args] = process.argv.slice(2);
const postgresPrograms = findPostgres() ?? fail("PostgreSQL's initdb is not installed.");
const temporalProgram = findProgram("temporal") ?? fail("Temporal's CLI, `temporal`, is not on the PATH.");

const servers: TestServer[] = [];
let child: ChildProcess | undefined;
let interrupted = false;
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(signal, () => {
    interrupted = true;
    child?.kill(signal);
  });
}

process.exitCode = 1;
try {
  servers.push(await startPostgres(postgresPrograms));
  servers.push(await startTemporal(temporalProgram));
  const env = {
    ...process.env,
    RUMO_TEST_POSTGRES: servers[0]?.address,
    RUMO_TEST_TEMPORAL: servers[1]?.address,
    // pg_dump must be of the server's version.
    PATH: `${postgresPrograms}${delimiter}${process.env.PATH}`,
  };
  if (!interrupted) {
    child = spawn(command, args, { env, stdio: "inherit" });
    const [status] = await once(child, "exit");
    process.exitCode = status ?? 1;
  }
} finally {
  await Promise.all(servers.map((server) => server.remove()));
}
