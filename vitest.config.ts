import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

// The tests' own servers are reached directly, whatever proxy the machine names.
const direct = `${process.env.no_proxy || process.env.NO_PROXY || ""},localhost,127.0.0.1,::1,.invalid`;

const LANGSMITH_SWITCHES = ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"];

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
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
