import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

// The tests' own servers are reached directly, whatever proxy the machine names.
const direct = `${process.env.no_proxy || process.env.NO_PROXY || ""},localhost,127.0.0.1,::1,.invalid`;

const LANGSMITH_SWITCHES = ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"];

/** `npm test` leaves these to `.ci/run`. Each keeps the machine busy by itself, so they run one at a time. */
const LONG = [
  /^test\/simulation\/(\w+\/)?(simulation|planted-bugs)\./,
  /\/long-(lists|import)\.test\.ts$/,
  /^test\/adapters\/package\./,
  /^test\/cluster\//,
  /^test\/console\/console\./,
  /^test\/docs\/walkthroughs\./,
  /^test\/examples\/(airline|bulk-release|gitea)\./,
  /^test\/gateway\/filesystem\./,
  /^test\/operations\/examples\./,
  /^test\/replay\/properties\./,
  /^test\/totals\/racing\./,
  /^test\/ways-in\/served\./,
];

/** Their frameworks, virtual time and generated ids are global to a process. */
const WITH_GLOBAL_STATE = /^test\/(adapters|ways-in|simulation|improving)\//;
/** Code that replaces a function, the clock or the environment, or that looks at its own process. */
const OWNS_ITS_PROCESS = /\bvi\.(spyOn|mock|stub|useFakeTimers|setSystemTime)|\bprocess\.pid\b/;

const root = fileURLToPath(new URL(".", import.meta.url));
const files = readdirSync(join(root, "test"), { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".test.ts"))
  .map((file) => `test/${file.replaceAll(sep, "/")}`);

/** Loading the sources takes longer than most files' tests do, so those that can share a process do. */
function projectOf(file: string): "long" | "isolated" | "shared" {
  if (LONG.some((pattern) => pattern.test(file))) return "long";
  const isAlone = WITH_GLOBAL_STATE.test(file) || OWNS_ITS_PROCESS.test(readFileSync(join(root, file), "utf8"));
  return isAlone ? "isolated" : "shared";
}

const project = (name: ReturnType<typeof projectOf>) => ({
  name,
  include: files.filter((file) => projectOf(file) === name),
});

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: project("isolated") },
      { extends: true, test: { ...project("shared"), isolate: false, setupFiles: "test/support/between-files.ts" } },
      { extends: true, test: { ...project("long"), maxWorkers: 1, sequence: { groupOrder: 1 } } },
    ],
    // One more than the cores, since a test often waits for a timer or the disk.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    env: {
      no_proxy: direct,
      NO_PROXY: direct,
      // Commands fall back on the store in the user's data folder, which no test may touch.
      XDG_DATA_HOME: join(tmpdir(), `rumo-test-data-${process.pid}`),
      // The agent frameworks would send traces to their makers.
      OPENAI_AGENTS_DISABLE_TRACING: "1",
      ...Object.fromEntries(LANGSMITH_SWITCHES.map((name) => [name, "false"])),
    },
    // Many tests start real processes, and no test measures time, so the limits are generous.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
