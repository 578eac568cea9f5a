import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Many tests start real processes, and no test measures time, so the limits are generous.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
