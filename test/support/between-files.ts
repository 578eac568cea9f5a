import { afterAll, vi } from "vitest";

// Files share a process, so what a helper has replaced is put back before the next.
afterAll(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});
