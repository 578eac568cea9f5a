import { describe, expect, it } from "vitest";
import { failureOf, overHttp, serve } from "../handlers/harness.js";
import type { LoopbackReply, Responder } from "../support/loopback.js";
import { ALLOW_ALL, AT_ONCE, open } from "./harness.js";

async function update(respond: Responder, http: object = {}) {
  const { url, requests } = await serve(respond);
  const rumo = await open({
    capabilities: [
      { id: "get", provides: ["tag"], extract: { tag: "response.headers.etag" }, run: { http: { url } } },
      { id: "put", provides: ["done"], retry: AT_ONCE, run: { http: { method: "PUT", url, ...http } } },
    ],
    goals: [{ id: "main", achieve: ["done"] }],
    policies: ALLOW_ALL,
  });
  const run = await rumo.run("main", { yes: true });
  return { run, writes: requests.filter(({ method }) => method === "PUT") };
}

describe("a rate limit", () => {
  const date = "Wed, 21 Oct 2015 07:28:00 GMT";
  const spent = (reset: string | number) => ({ date, "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${reset}` });
  const google = (reason: string) => ({ error: { errors: [{ reason }] } });

  it.each<[LoopbackReply, number | undefined]>([
    [{ headers: { "retry-after": "7" } }, 7000],
    [{ headers: spent(Date.parse(date) / 1000 + 30) }, 30_000],
    [{ headers: spent(Date.parse(date) + 500) }, 500],
    [{ headers: spent("2015-10-21T07:29Z") }, 60_000],
    [{ headers: spent(9), status: 429 }, 9000],
    [{ headers: { "ratelimit-remaining": "0", "ratelimit-reset": "4" } }, 4000],
    [{ headers: { ratelimit: '"day";r=90;t=900, "minute";r=0;t=5' } }, 5000],
    [{ headers: { ratelimit: "limit=10, remaining=0, reset=6" } }, 6000],
    [{ json: { message: "You have exceeded a secondary rate limit." } }, 60_000],
    [{ json: google("userRateLimitExceeded") }, undefined],
    [{ status: 425 }, undefined],
  ])("sent as %j asks for a pause of %s ms, whatever `ok` says", async (reply, pause) => {
    const { call } = await overHttp({ method: "POST", ok: ["2xx", "4xx", 403] }, () => ({ status: 403, ...reply }));
    const failure = failureOf(await call());
    expect(failure).toMatchObject({ class: "SYSTEM_ERROR", delivery: "refused", transient: true });
    expect(failure.retryAfterMs).toBe(pause);
  });

  it.each<[LoopbackReply, string, number]>([
    [{ status: 403, headers: { "retry-after": "0" } }, "COMPLETED", 2],
    [{ status: 425 }, "COMPLETED", 2],
    [{ status: 403 }, "FAILED", 1],
    [{ status: 403, headers: { ...spent(1), "x-ratelimit-remaining": "10" } }, "FAILED", 1],
    [{ status: 403, json: google("dailyLimitExceeded") }, "FAILED", 1],
  ])("or not: a write that gets %j ends %s after %i sendings", async (reply, status, count) => {
    const replies = [reply];
    const { run, writes } = await update(() => replies.shift() ?? {});
    expect([run.status, writes.length]).toEqual([status, count]);
  });
});

describe("a weak tag", () => {
  const versioned =
    (tagFor: (encodings: string) => string, matching: string): Responder =>
    ({ method, headers }) =>
      method === "GET"
        ? { headers: { etag: tagFor(headers["accept-encoding"] ?? "") } }
        : { status: headers["if-match"] === matching ? 204 : 412 };
  const etag = "${facts.tag}";

  it("is not brought about by compression", async () => {
    const { run } = await update(
      versioned((encodings) => (encodings.includes("gzip") ? 'W/"1"' : '"1"'), '"1"'),
      { etag },
    );
    expect(run.status).toBe("COMPLETED");
  });

  it("goes as it is to a service that takes it", async () => {
    expect(
      (
        await update(
          versioned(() => 'W/"1"', 'W/"1"'),
          { etag },
        )
      ).run.status,
    ).toBe("COMPLETED");
  });

  it("is named when it is refused, and never left out", async () => {
    const { run, writes } = await update(
      versioned(() => 'W/"1"', '"1"'),
      { etag },
    );
    expect(run.error?.message).toContain('the weak tag W/"1"');
    expect(new Set(writes.map(({ headers }) => headers["if-match"]))).toEqual(new Set(['W/"1"']));
  });
});
