// npm run bench [suite…]: runs each of suites/*.ts in a process of its own, and prints Markdown.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import { basename, join } from "node:path";
import { installIfNeeded } from "../scripts/dependencies.mjs";
import { root } from "../scripts/process.mjs";

const TELEMETRY_OFF = {
  DO_NOT_TRACK: "1",
  LANGCHAIN_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
  LANGSMITH_TRACING: "false",
  LANGSMITH_TRACING_V2: "false",
  MASTRA_TELEMETRY_DISABLED: "1",
};

const bench = join(root, "bench");
const available = readdirSync(join(bench, "suites"))
  .filter((file) => file.endsWith(".ts"))
  .map((file) => basename(file, ".ts"))
  .sort();
const asked = process.argv.slice(2);

const unknown = asked.filter((suite) => !available.includes(suite));
if (unknown.length > 0) {
  console.error(`No such suite: ${unknown.join(", ")}. The suites are: ${available.join(", ")}.`);
  process.exit(2);
}

function runSuite(suite) {
  console.log(`\n## ${suite}\n`);
  const args = ["--expose-gc", "--import", "tsx", join(bench, "suites", `${suite}.ts`)];
  const env = { ...process.env, ...TELEMETRY_OFF };
  return spawnSync(process.execPath, args, { cwd: root, env, stdio: "inherit" }).status === 0;
}

if (existsSync(join(bench, "package.json")))
  installIfNeeded(bench, "Installing the peers that Rumo is measured beside.");

const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`# Benchmarks\n\nNode.js ${process.versions.node} on ${process.platform} ${process.arch}, ${machine}.`);

const failed = (asked.length > 0 ? asked : available).filter((suite) => !runSuite(suite));
if (failed.length > 0) {
  console.error(`\nFailed: ${failed.join(", ")}.`);
  process.exitCode = 1;
}
