import { defineConfig } from "vitest/config";

// The tests' own servers are reached directly, whatever proxy the machine names.
const direct = `${process.env.no_proxy || process.env.NO_PROXY || ""},localhost,127.0.0.1,::1,.invalid`;

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    env: { no_proxy: direct, NO_PROXY: direct },
    // Many tests start real processes, and no test measures time, so the limits are generous.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
