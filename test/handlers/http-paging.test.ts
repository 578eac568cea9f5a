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

describe("a reply with no `next`", () => {
  const list = [1, 2];
  it.each([
    [{ data: list, has_more: true }, {}, true],
    [{ data: list, hasMore: false, next_cursor: "c" }, {}, false],
    [{ nextPageToken: "t" }, {}, true],
    [{ value: list, "@odata.nextLink": "/2" }, {}, true],
    [{ members: list, response_metadata: { next_cursor: "" } }, {}, false],
    [{ members: list, response_metadata: { next_cursor: "c" } }, {}, true],
    [{ results: list, next: null }, {}, false],
    [{ results: list, next: "/2" }, {}, true],
    [{ _embedded: { orders: list }, _links: { next: { href: "/2" } } }, {}, true],
    [{ plans: list, links: [{ rel: "next" }] }, {}, true],
    [{ data: { repository: { issues: { nodes: list, pageInfo: { hasNextPage: true } } } } }, {}, true],
    [{ values: list, isLast: false }, {}, true],
    [{ check_runs: list, total_count: 3 }, {}, true],
    [{ issues: list, startAt: 0, total: 3 }, {}, true],
    [{ rows: list, meta: { page: 2, total_pages: 2 } }, {}, false],
    [list, { "x-total-count": "3" }, true],
    [list, { "x-total-count": "2" }, false],
    [list, { "x-next-page": "2" }, true],
    [list, { link: "</0>; rel=prev" }, false],
    [{ lines: list, total: 99 }, {}, false],
    [{ id: 1, lines: list, totalItems: 9, next: "review" }, {}, false],
    [{ status: "open", next: "review" }, {}, false],
    [{ id: 1, lines: { data: list, has_more: true } }, {}, false],
  ])("such as %j with %j has more: %s", async (json, headers, more) => {
    const { call } = await overHttp({}, () => ({ json, headers }));
    expect("hasMore" in (await call())).toBe(more);
  });
});

describe("numbered pages", () => {
  const next = { by: "page", param: "page", start: 1 } as const;
  const pages = (replies: object[], items?: string) =>
    overHttp({ next, items }, ({ query }) => replies[Number(query.get("page")) - 1] ?? { status: 404 });
  const invalidPage = { status: 400, json: { code: "rest_post_invalid_page_number" } };

  it("end at a 404 past the last", async () => {
    const replies = ["/2", null].map((next, index) => ({ json: { count: 2, next, results: [index] } }));
    expect(resultOf(await (await pages(replies, "result.results")).call())).toEqual([0, 1]);
  });

  it("end at WordPress's 400", async () => {
    const headers = { "x-wp-total": "2", "x-wp-totalpages": "2" };
    const { call } = await pages([{ json: [1], headers }, { json: [2], headers }, invalidPage]);
    expect(resultOf(await call())).toEqual([1, 2]);
  });

  it.each([
    ["a first page that is missing", []],
    ["a first page that is invalid", [invalidPage]],
    ["another 400", [{ json: [1] }, { status: 400 }]],
    ["a page that a link promised", [{ json: [1], headers: { link: "<?page=2>; rel=next" } }]],
    ["a page that the total promised", [{ json: [1], headers: { "x-total-count": "2" } }]],
  ])("fail at %s", async (_, replies) => {
    expect(failureOf(await (await pages(replies)).call()).message).toMatch(/HTTP 40[04]/);
  });

  it("go on past a page that `items` filters out", async () => {
    const { call } = await pages([{ json: [1] }, { json: [2] }, { json: [] }], "result.filter(n, n > 1)");
    expect(resultOf(await call())).toEqual([2]);
  });
});

describe("the end of a list", () => {
  const BY_PAGE: HttpPaging = { by: "page", param: "p", start: 1 };
  const over = async (next: HttpPaging | undefined, pages: object[], headers = {}) => {
    const fields = { method: "GET", next, items: next && items } as const;
    return (await overHttp(fields, ({ query }) => ({ json: pages[Number(query.get("p") ?? 1) - 1], headers }))).call();
  };

  it.each([
    [BY_CURSOR, { ok: false, list: [] }],
    [BY_PAGE, { errors: [{ message: "timeout" }], list: null }],
  ])("is not a page that reports an error", async (next, second) => {
    expect(failureOf(await over(next, [{ list: [1], cursor: 2 }, second])).message).toContain("reports an error");
  });

  it("is not an empty page that says there is more", async () => {
    const pages = [{ list: [1] }, { list: [], has_more: true }, { list: [3] }, { list: [] }];
    expect(await over(BY_PAGE, pages)).toMatchObject({ result: [1, 3] });
  });

  it("is not a page that says there is more and has no cursor", async () => {
    const pages = [
      { list: [1], cursor: 2 },
      { list: [2], has_more: true, cursor: null },
    ];
    expect(await over(BY_CURSOR, pages)).toMatchObject({ result: [1, 2], hasMore: true });
  });

  it.each([
    [[1, 2], { "content-range": "0-1/9" }, true],
    [[1, 2], { "content-range": "items 0-1/2" }, false],
    [{ Items: [1], LastEvaluatedKey: { id: { S: "2" } } }, {}, true],
    [{ records: [1], offset: "itrX/recY" }, {}, true],
    [{ records: [1], offset: 20 }, {}, false],
    [{ resourceType: "Bundle", id: "b", entry: [1], link: [{ relation: "next" }] }, {}, true],
    [{ hits: { hits: [1], total: { value: 9, relation: "eq" } } }, {}, true],
    [{ data: [1], additional_data: { pagination: { more_items_in_collection: true } } }, {}, true],
  ])("is not reached in %j with %j: %s", async (page, headers, hasMore) => {
    expect("hasMore" in (await over(undefined, [page], headers))).toBe(hasMore);
  });
});
