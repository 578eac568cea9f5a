import { statfs } from "node:fs/promises";
import { expect, it, vi } from "vitest";
import { describePostgres } from "../store/databases.js";
import { eventually, Plant, type Site, serve } from "./harness.js";

vi.mock("node:fs/promises", async (original) => {
  const real = await original<typeof import("node:fs/promises")>();
  return { ...real, statfs: vi.fn(real.statfs) };
});

function becomes({ url }: Site, code: number, status: string): Promise<void> {
  return eventually(async () => {
    const reply = await fetch(`${url}/healthz`);
    expect([reply.status, await reply.json()]).toEqual([code, { status }]);
  });
}

it("fails while the store cannot grow, though nothing has tried to write, and then recovers", async () => {
  const site = await serve({ catalog: new Plant().catalog() });
  const { tables } = site.service.store;
  await tables.execute("PRAGMA max_page_count = 1");
  await becomes(site, 503, "full");
  await tables.execute("PRAGMA max_page_count = 100000");
  await becomes(site, 200, "ok");
  expect(await tables.select("SELECT id FROM records WHERE kind = 'health'")).toEqual([]);
});

it("fails on a full disk, where SQLite could still write over its log", async () => {
  const site = await serve({ catalog: new Plant().catalog() });
  vi.mocked(statfs).mockResolvedValueOnce({ ...(await statfs(site.db)), bfree: 0, bavail: 0 });
  await becomes(site, 503, "full");
  await becomes(site, 200, "ok");
});

it("lets probes share a commit", async () => {
  const site = await serve({ catalog: new Plant().catalog() });
  const commits = vi.spyOn(site.service.store, "changeRecords");
  const startedAt = performance.now();
  for (let probe = 0; probe < 50; probe++) await becomes(site, 200, "ok");
  expect(commits.mock.calls.length).toBeLessThanOrEqual(1 + (performance.now() - startedAt) / 1000);
});

describePostgres("health", (newDatabase) => {
  it("fails while the database answers and takes no write", async () => {
    const site = await serve({ catalog: new Plant().catalog(), db: await newDatabase() });
    const { tables } = site.service.store;
    await becomes(site, 200, "ok");
    await tables.execute("ALTER TABLE records ADD CONSTRAINT closed CHECK (revision < 0) NOT VALID");
    await becomes(site, 503, "unavailable");
    await tables.execute("ALTER TABLE records DROP CONSTRAINT closed");
    await becomes(site, 200, "ok");
  });
});
