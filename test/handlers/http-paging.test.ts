import { describe, expect, it } from "vitest";
import type { HttpPaging } from "../../src/model/handler.js";
import type { Responder } from "../support/loopback.js";
import { failureOf, overHttp, resultOf, serve } from "./harness.js";

const items = "result.list";
const BY_CURSOR: HttpPaging = { by: "cursor", cursor: "result.cursor", param: "p" };
const PAGINGS: HttpPaging[] = [
  { by: "link" },
  { by: "url", url: "result.url" },
  BY_CURSOR,
  { by: "page", param: "p", start: 1 },
];

/** Three pages, which point onward in every way at once. */
const threePages: Responder = ({ query }) => {
  const page = Number(query.get("p") ?? 1);
  if (page >= 3) return { json: { list: page === 3 ? [3] : [] } };
  const url = `?p=${page + 1}&a=1,2`;
  const link = `</x>; title="a, b; rel=next"; rel="prev", <${url}>; rel="next"`;
  return { json: { list: [page], url, cursor: page + 1 }, headers: { link } };
};

describe.each(PAGINGS)("paging by $by", (next) => {
  it("gathers every page, up to exactly the limit", async () => {
    expect(resultOf(await (await overHttp({ next, items, maxPages: 3 }, threePages)).call())).toEqual([1, 2, 3]);
  });

  it("fails past the limit", async () => {
    const { call } = await overHttp({ next, items, maxPages: 2 }, threePages);
    expect(failureOf(await call()).message).toContain("more than 2 pages");
  });

  it("fails on a repeat", async () => {
    const reply = { json: { list: [1], url: "?p=2", cursor: "2" }, headers: { link: "<?p=2>; rel=next" } };
    const { call, requests } = await overHttp({ next, items }, () => reply);
    expect(failureOf(await call()).message).toContain("repeats");
    expect(requests).toHaveLength(2);
  });

  it("fails when a later page does, whatever `ok` says", async () => {
    const { call } = await overHttp({ next, items, ok: ["2xx", 404] }, (request, response) =>
      request.query.get("p") === "2" ? { status: 404 } : threePages(request, response),
    );
    expect(failureOf(await call())).toMatchObject({ delivery: "unknown", message: "Page 2: HTTP 404" });
  });
});

describe("paging", () => {
  it.each([{ list: "abc" }, { list: null }, {}])("fails where the list is %j", async (json) => {
    expect(failureOf(await (await overHttp({ items }, () => ({ json }))).call()).message).toContain("not a list");
  });

  it("limits the size of all pages together", async () => {
    const { call } = await overHttp({ next: BY_CURSOR, items, maxResponseBytes: 60 }, threePages);
    expect(failureOf(await call()).message).toMatch(/^Page 2: .*size limit/);
  });

  it("never sends a write for each page", async () => {
    const { call, requests } = await overHttp({ method: "POST", next: BY_CURSOR, items }, threePages);
    expect([failureOf(await call()).delivery, requests.length]).toEqual(["unsent", 0]);
  });

  it("gives another origin no credentials", async () => {
    const other = await serve(() => ({ json: [2] }));
    const { call } = await overHttp(
      { next: { by: "link" } },
      () => ({ json: [1], headers: { link: `<${other.url}>; rel=next` } }),
      { service: { url: "${env.BASE}", headers: { "x-key": "k" }, auth: { kind: "bearer", token: "tok" } } },
    );
    expect(resultOf(await call())).toEqual([1, 2]);
    expect(Object.keys(other.requests[0]?.headers ?? {}).join()).not.toMatch(/x-key|authorization/);
  });
});
