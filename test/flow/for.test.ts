import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { ALLOW_ALL, fail, open } from "../runs/harness.js";
import { startLoopback } from "../support/loopback.js";

async function runFor(ids: unknown, fields: object, more: object = {}) {
  const read = { id: "read", effect: "read", for: "facts.ids", provides: ["all"], ...fields };
  const rumo = await open({ capabilities: [read], goals: [{ id: "go", inputs: ["ids"], achieve: ["all"] }], ...more });
  return rumo.run("go", { input: { ids } });
}

describe("a read with for", () => {
  it("keeps the list's order, and as many calls in flight as its pool holds", async () => {
    let inFlight = 0;
    let most = 0;
    const run = async ({ item }: { item: number }) => {
      most = Math.max(most, ++inFlight);
      await sleep(item);
      inFlight--;
      return item * 2;
    };
    const { outputs } = await runFor(
      [30, 1, 20, 2, 3, 4],
      { run, uses: { api: 2 } },
      { pools: [{ id: "api", capacity: 7 }] },
    );
    expect([outputs.all, most]).toEqual([[60, 2, 40, 4, 6, 8], 3]);
  });

  it("keeps an element as text in a URL", async () => {
    const server = await startLoopback(({ url }) => ({ json: url }));
    onTestFinished(() => server.close());
    const { outputs } = await runFor(["a/b?c", 7], { run: { http: { url: `${server.url}/p/\${item}` } } });
    expect(outputs.all).toEqual(["/p/a%2Fb%3Fc", "/p/7"]);
  });

  it("gives an empty list for an empty list", async () => {
    expect((await runFor([], { run: () => fail("Called.") })).outputs.all).toEqual([]);
  });

  it("fails as a whole, and names the element", async () => {
    const { error, outputs } = await runFor([1, 2], { run: ({ item }: { item: number }) => item < 2 || fail("No.") });
    expect([error?.message, outputs]).toEqual([expect.stringContaining("Element 2 of 2: No."), {}]);
  });

  it.each([
    [Array(1001).fill(1), {}, "its limit is 1000"],
    ["abc", {}, "not a list"],
    [[1, 2, 3], { uses: { quota: 1 } }, 'overspend the budget "quota"'],
  ])("calls nothing for a list that it may not take (%#)", async (ids, fields, cause) => {
    const pools = [{ id: "quota", capacity: 2, kind: "budget" }];
    expect((await runFor(ids, { run: () => fail("Called."), ...fields }, { pools })).error?.message).toContain(cause);
  });
});

it.each([
  ["NO_FUNDS", "FAILED"],
  ["Other", "REQUIRES_REVIEW"],
  ["hang", "REQUIRES_REVIEW"],
])("a capability's refusedWhen takes the answer %s for %s", async (body, status) => {
  const server = await startLoopback(() => (body === "hang" ? body : { status: 500, body }));
  onTestFinished(() => server.close());
  const refusedWhen = '!error.message.contains("Other")';
  const run = { http: { method: "POST", url: server.url } };
  const pay = { id: "pay", provides: ["paid"], refusedWhen, timeoutMs: 500, retry: { attempts: 1 }, run };
  const rumo = await open({ capabilities: [pay], goals: [{ id: "go", achieve: ["paid"] }], policies: ALLOW_ALL });
  expect((await rumo.run("go")).status).toBe(status);
});
