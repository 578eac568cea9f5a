import { getHeapStatistics } from "node:v8";
import { expect, it, vi } from "vitest";
import { Permits, range, sorted } from "../flow/permits.js";
import { open } from "../flow/support.js";
import { newSqlite } from "../store/databases.js";

vi.mock("../../src/runtime/items/sizes.js", () => ({ SLICE: 10, KEPT_AT_HAND: 16 }));
vi.mock("node:v8", async (original) => {
  const real = await original<typeof import("node:v8")>();
  return { ...real, getHeapStatistics: vi.fn(real.getHeapStatistics) };
});

it("sends a run that does not fit in the heap to review, from where a larger heap carries it on", async () => {
  const permits = new Permits(50);
  const [catalog, db] = [permits.catalog(), await newSqlite()];
  const first = await open(catalog, { db });
  first.subscribe(({ type }) => type === "ITEM_ENDED" && void first.close());
  const { runId } = await first.run("all", { yes: true });

  const rumo = await open(catalog, { db });
  vi.mocked(getHeapStatistics).mockReturnValue({ ...getHeapStatistics(), heap_size_limit: 50 * 2 ** 20 });
  await expect(rumo.resume(runId)).rejects.toMatchObject({ code: "RUN_TOO_LARGE" });
  expect((await rumo.runs()).runs).toMatchObject([{ status: "REQUIRES_REVIEW" }]);

  vi.mocked(getHeapStatistics).mockReset();
  expect((await rumo.show(runId)).error).toMatchObject({
    code: "CRASH_LOOP",
    message: expect.stringContaining("heap"),
  });
  const run = await rumo.settle(runId, { decision: "retry", reason: "More heap" });
  expect([run.status, sorted(permits.released)]).toEqual(["COMPLETED", range(50)]);
});
