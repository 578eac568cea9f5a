import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { HttpHandler } from "../../src/model/handler.js";
import { failureOf, overHttp, resultOf } from "./harness.js";

const FORM = { "Content-Type": "application/x-www-form-urlencoded" };

describe("a URL", () => {
  it("keeps any value inside its own segment, or sends nothing", async () => {
    const { call, requests } = await overHttp({ url: "${env.BASE}/a/${facts.v}/b?q=${facts.v}" });
    const unit = fc.constantFrom(".", "..", "/", "\\", "%2e", "?", "#", "@", "&", "=", " ", "\n", "é", "x");
    const property = fc.asyncProperty(fc.string({ unit, maxLength: 4 }), async (v) => {
      requests.length = 0;
      const outcome = await call({ v });
      if (["", ".", ".."].includes(v)) {
        expect([failureOf(outcome).delivery, requests.length]).toEqual(["unsent", 0]);
      } else {
        expect(requests[0]?.path.split("/").map(decodeURIComponent)).toEqual(["", "a", v, "b"]);
        expect([...(requests[0]?.query ?? [])]).toEqual([["q", v]]);
      }
    });
    await fc.assert(property, { seed: 7, numRuns: 150, examples: [[""], ["."], [".."]] });
  });

  it.each<[Partial<HttpHandler>, unknown]>([
    [{ url: "${env.BASE}${facts.v}" }, "/x"],
    [{ url: "${env.BASE}/a/.${facts.v}/b" }, "."],
    [{ url: "${env.BASE}/a/${facts.v}${facts.v}" }, "."],
    [{ url: "${env.BASE}/a/${facts.v}" }, null],
    [{ url: "${env.BASE}/a/${facts.v}" }, { id: 1 }],
    [{ url: "${env.BASE}/a/${facts.v}" }, "\ud800"],
    [{ url: "${env.BASE}/a/${facts.v.typo}" }, {}],
    [{ headers: { "x-a": "${facts.v}" } }, "a\r\nx-b: c"],
    [{ headers: { Expect: "${facts.v}" } }, "100-continue"],
    [{ headers: { "x-a": "${env.UNSET}" } }, ""],
    [{ query: { a: "${env.UNSET}" } }, ""],
    [{ method: "DELETE", query: { a: "${facts.v.typo}" } }, {}],
    [{ method: "POST", body: { a: "${facts.v.typo}" } }, {}],
    [{ method: "POST" }, Number.NaN],
    [{ method: "PUT", etag: "${facts.v}" }, null],
  ])("sends nothing for %j with %j", async (handler, v) => {
    const { call, requests } = await overHttp(handler);
    expect(failureOf(await call({ v }))).toMatchObject({ delivery: "unsent", transient: false });
    expect(requests).toEqual([]);
  });

  it.each(["${facts.url}", "http://${facts.host}/x", "http://127.0.0.1:${facts.port}/x"])(
    "takes no host from a value: %s",
    async (url) => {
      const { call, server } = await overHttp({ url });
      const { host, port } = new URL(server.url);
      expect(failureOf(await call({ url: server.url, host, port })).message).toContain("part of the host");
    },
  );

  it("names a missing env variable", async () => {
    expect(failureOf(await (await overHttp({ url: "${env.NOPE}/x" })).call()).message).toContain("NOPE is not set");
  });

  it("leaves absent query values out and repeats lists", async () => {
    const query = { a: "${facts.a}", gone: "${facts.gone}", field: "${facts.o.x}", nil: "${facts.nil}", n: 0 };
    const { call, requests } = await overHttp({ url: "${env.BASE}/t?v=1", query });
    await call({ a: ["x y", "&"], o: {}, nil: null });
    expect(requests[0]?.url).toBe("/t?v=1&a=x%20y&a=%26&n=0");
  });
});

describe("a request", () => {
  it("sends a write's input as JSON with its key and etag", async () => {
    const { call, requests } = await overHttp({ method: "PUT", etag: "${facts.tag}" });
    await call({ tag: '"v1"', id: 12345678901234567890n });
    expect(requests[0]?.body).toBe('{"tag":"\\"v1\\"","id":12345678901234567890}');
    const headers = { "idempotency-key": "key", "if-match": '"v1"', "content-type": "application/json" };
    expect(requests[0]?.headers).toMatchObject(headers);
  });

  it("spends no key on a read or a dry run", async () => {
    const { call, requests } = await overHttp({ method: "POST" });
    await call({}, { write: false });
    await call({}, { mode: "dryRun" });
    expect(requests.map((request) => request.headers["idempotency-key"])).toEqual([undefined, undefined]);
  });

  it("keeps a body's types and leaves absent optional values out", async () => {
    const body = { n: "${facts.n}", text: "n=${facts.n}", deep: [{ o: "${facts.o}", no: "${facts.no}" }], nil: null };
    const { call, requests } = await overHttp({ method: "POST", body });
    await call({ n: 2, o: { a: "${env.BASE}" } });
    expect(requests[0]?.json).toEqual({ n: 2, text: "n=2", deep: [{ o: { a: "${env.BASE}" } }], nil: null });
  });

  it.each<[Partial<HttpHandler>, string]>([
    [{ headers: FORM }, "v=%3Ca%3E%26b"],
    [{ headers: FORM, body: { m: { k: "${facts.v}" } } }, "m%5Bk%5D=%3Ca%3E%26b"],
    [{ headers: FORM, body: "x=${facts.v}" }, "x=%3Ca%3E%26b"],
    [{ headers: { "content-type": "text/xml" }, body: "<x>${facts.v}</x>" }, "<x>&#60;a&#62;&#38;b</x>"],
    [{ headers: { "content-type": "text/plain" }, body: "${facts.v}" }, "<a>&b"],
    [{ body: null }, ""],
  ])("encodes the body of %j", async (handler, body) => {
    const { call, requests } = await overHttp({ method: "POST", ...handler });
    await call({ v: "<a>&b" });
    expect(requests[0]?.body).toBe(body);
  });

  it("sends a batch's inputs, and picks the reply's list", async () => {
    const plain = await overHttp({ method: "POST" }, ({ json }) => ({ json }));
    expect((await plain.batch([{ a: 1 }, { a: 2 }])).map(resultOf)).toEqual([{ a: 1 }, { a: 2 }]);

    const body = { ids: "${inputs.map(i, i.a)}", keys: "${keys}" };
    const shaped = await overHttp({ method: "POST", body, items: "result.keys" }, ({ json }) => ({ json }));
    expect((await shaped.batch([{ a: 1 }, { a: 2 }])).map(resultOf)).toEqual(["key-0", "key-1"]);
    expect(shaped.requests[0]?.json).toMatchObject({ ids: [1, 2] });
  });

  it("reads in a batch only the facts that its items share", async () => {
    const { batch, requests } = await overHttp({ method: "POST", url: "${env.BASE}/${facts.site}" });
    expect(failureOf((await batch([{ site: "a" }, { site: "b" }]))[1]).delivery).toBe("unsent");
    await batch([{ site: "a" }, { site: "a" }]);
    expect(requests.map((request) => request.path)).toEqual(["/a"]);
  });
});
