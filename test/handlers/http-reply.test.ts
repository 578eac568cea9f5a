import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { Decimal } from "../../src/model/decimal.js";
import type { LoopbackReply } from "../support/loopback.js";
import { failureOf, overHttp, resultOf, serve, subject } from "./harness.js";

const JSON_TYPE = { "content-type": "application/json" };
const HTML_TYPE = { "content-type": "text/html" };
const GZIP = { "content-encoding": "gzip" };
const redirect = (status: number, location: string): LoopbackReply => ({ status, headers: { location } });

describe("a reply", () => {
  it.each<[LoopbackReply, unknown]>([
    [{ status: 204 }, null],
    [{ body: "12", headers: { "content-type": "text/plain" } }, "12"],
    [{ body: '\uFEFF{"a":1}' }, { a: 1 }],
    [{ body: Buffer.from("é", "latin1"), headers: { "content-type": "text/plain; charset=iso-8859-1" } }, "é"],
    [{ body: gzipSync("[1]"), headers: GZIP }, [1]],
    [
      { body: '[9007199254740993,9007199254740991,"\\"9007199254740993",0.12345678901234567]', headers: JSON_TYPE },
      [9007199254740993n, 9007199254740991, '"9007199254740993', new Decimal("0.12345678901234567")],
    ],
  ])("is parsed: %#", async (reply, result) => {
    expect(resultOf(await (await overHttp({}, () => reply)).call())).toEqual(result);
  });

  it("hands back its headers, but no credential", async () => {
    const headers = { etag: "v1", "set-cookie": ["a=b"], "x-auth-token": "t", "x-echo": "long-credential" };
    const { call } = await overHttp({ headers: { "x-api-key": "long-credential" } }, () => ({ headers }));
    const outcome = await call();
    expect(outcome).toMatchObject({ response: { status: 200, headers: { etag: "v1" } } });
    expect(JSON.stringify(outcome)).not.toMatch(/cookie|token|credential/);
  });

  it.each([
    [400, "VALIDATION_ERROR", "refused", false],
    [401, "AUTHORIZATION_ERROR", "refused", false],
    [403, "AUTHORIZATION_ERROR", "refused", false],
    [404, "RESOURCE_NOT_FOUND", "refused", false],
    [408, "TIMEOUT", "errored", true],
    [409, "CONFLICT", "refused", false],
    [410, "RESOURCE_NOT_FOUND", "refused", false],
    [412, "STALE_VERSION", "refused", false],
    [422, "VALIDATION_ERROR", "refused", false],
    [429, "SYSTEM_ERROR", "refused", true],
    [499, "SYSTEM_ERROR", "unknown", true],
    [500, "SYSTEM_ERROR", "errored", true],
    [502, "SYSTEM_ERROR", "unknown", true],
    [503, "SYSTEM_ERROR", "unknown", true],
    [504, "TIMEOUT", "unknown", true],
    [524, "SYSTEM_ERROR", "unknown", true],
  ])("%i is %s, %s", async (status, errorClass, delivery, transient) => {
    const { call, requests } = await overHttp({ method: "POST" }, () => ({ status, body: "why" }));
    const message = `HTTP ${status}: why`;
    expect(failureOf(await call())).toEqual({ class: errorClass, delivery, transient, status, message });
    expect(requests).toHaveLength(1);
  });

  it.each([
    ["2", 2000],
    ["Wed, 21 Oct 2015 07:28:05 GMT", 5000],
    ["Wed, 21 Oct 2015 07:00:00 GMT", 0],
    ["soon", undefined],
    ["-1", undefined],
  ])("reads Retry-After: %s", async (value, ms) => {
    const headers = { "retry-after": value, date: "Wed, 21 Oct 2015 07:28:00 GMT" };
    expect(failureOf(await (await overHttp({}, () => ({ status: 429, headers }))).call()).retryAfterMs).toBe(ms);
  });

  it("succeeds as `ok` says", async () => {
    const gone = await overHttp({ method: "DELETE", ok: ["2xx", 404] }, () => ({ status: 404 }));
    expect(await gone.call()).toMatchObject({ ok: true, result: null, response: { status: 404 } });
    const accepted = await overHttp({ method: "POST", ok: [201] }, () => ({ status: 202 }));
    expect(failureOf(await accepted.call()).delivery).toBe("unknown");
  });

  it.each([
    [202, undefined, true],
    [207, undefined, false],
    [207, ["2xx"], false],
    [207, ["2xx", 207], true],
    [499, ["2xx", "4xx"], false],
  ])("%i under the `ok` %j succeeds: %s", async (status, ok, succeeds) => {
    const outcome = await (await overHttp({ method: "POST", ok }, () => ({ status, json: [] }))).call();
    expect(outcome).toMatchObject(succeeds ? { ok: true } : { failure: { delivery: "unknown", status } });
  });
});

describe("a write's delivery", () => {
  it("is unsent with no connection, and names no host", async () => {
    const { call, server } = await overHttp({ method: "POST" });
    await server.close();
    const message = "Could not connect (ECONNREFUSED)";
    expect(failureOf(await call())).toEqual({ class: "NETWORK", delivery: "unsent", transient: true, message });
  });

  it("is unsent when TLS fails", async () => {
    const server = await serve();
    const outcome = await subject({ kind: "http", method: "POST", url: server.url.replace("http", "https") }).call();
    expect(failureOf(outcome).delivery).toBe("unsent");
  });

  it("is unsent, and stays so, when aborted before connecting", async () => {
    const { start, call, requests } = await overHttp({ method: "POST" });
    const invocation = start({ n: 1 });
    invocation.abort();
    expect(failureOf((await invocation.outcomes)[0]).delivery).toBe("unsent");
    await call({ n: 2 });
    expect(requests.map((request) => request.json)).toEqual([{ n: 2 }]);
  });

  it.each([
    ["a reset", "reset"],
    ["broken JSON", { body: "{", headers: JSON_TYPE }],
    ["an oversized reply", { body: "x".repeat(2000) }],
    ["a reply that inflates past the limit", { body: gzipSync("x".repeat(100_000)), headers: GZIP }],
    ["a reply cut short", { body: "{}", headers: { "content-length": "50", connection: "close" } }],
    ["a 302", redirect(302, "/login")],
    ["a 307", redirect(307, "/other")],
  ] as const)("is unknown after %s, with nothing sent again", async (_, answer) => {
    const { call, requests } = await overHttp({ method: "POST", maxResponseBytes: 1000 }, () => answer);
    expect(failureOf(await call()).delivery).toBe("unknown");
    expect(requests).toHaveLength(1);
  });

  it("is unknown after a time-out", async () => {
    const outcome = await (await overHttp({ method: "POST" }, () => "hang")).call({}, { timeoutMs: 300 });
    expect(failureOf(outcome)).toMatchObject({ class: "TIMEOUT", delivery: "unknown", transient: true });
  });

  it("never rests on a reused connection, where a reset is unknown", async () => {
    const { call, requests } = await overHttp({}, () => (requests.length === 3 ? "reset" : {}));
    await call();
    await call({}, { write: true });
    expect(failureOf(await call())).toMatchObject({ class: "NETWORK", delivery: "unknown", transient: true });
    const [read, write, again] = requests.map((request) => request.clientPort);
    expect([requests.length, write === read, again === read]).toEqual([3, false, true]);
  });
});

describe("a redirect", () => {
  it("takes a write's 303 by GET, after which no failure is a refusal", async () => {
    let status = 200;
    const { call, requests } = await overHttp({ method: "POST" }, ({ method }) =>
      method === "POST" ? redirect(303, "/made") : { status, json: 7 },
    );
    expect(resultOf(await call())).toBe(7);
    expect(requests[1]).toMatchObject({ method: "GET", path: "/made", body: "" });
    expect(requests[1]?.headers["idempotency-key"]).toBeUndefined();
    status = 404;
    expect(failureOf(await call()).delivery).toBe("unknown");
  });

  it("gives another origin no headers, nor the way back", async () => {
    const other = await serve(() => redirect(302, `${server.url}/back`));
    const { call, server, requests } = await overHttp(
      { path: "/a", headers: { "x-own": "1" } },
      ({ path }) => ({ "/a": redirect(301, "/b"), "/b": redirect(302, other.url) })[path] ?? { json: 1 },
      { service: { url: "${env.BASE}", auth: { kind: "bearer", token: "tok" } } },
    );
    expect(resultOf(await call())).toBe(1);
    const seen = [...requests, ...other.requests].map(({ headers }) => `${headers.authorization} ${headers["x-own"]}`);
    expect(seen).toEqual(["Bearer tok 1", "Bearer tok 1", "undefined undefined", "undefined undefined"]);
  });

  it.each([
    [undefined, false],
    [["2xx", "3xx"], false],
    [[303], true],
  ])("of a write to another origin is not followed, and under the `ok` %j succeeds: %s", async (ok, succeeds) => {
    const other = await serve();
    const outcome = await (await overHttp({ method: "POST", ok }, () => redirect(303, `${other.url}/made`))).call();
    expect(outcome).toMatchObject(succeeds ? { ok: true } : { failure: { delivery: "unknown" } });
    expect(other.requests).toEqual([]);
  });

  it("leaves a write in doubt if a later hop leaves the origin", async () => {
    const other = await serve();
    const { call } = await overHttp({ method: "POST" }, ({ method }) =>
      method === "POST" ? redirect(303, "/next") : redirect(302, other.url),
    );
    expect(failureOf(await call()).delivery).toBe("unknown");
  });

  it.each([
    ["/login?next=/things", "", false],
    ["/users/sign_in", "", false],
    ["/oauth2/start", "", false],
    ["/welcome", '<form><input name="p" type="password"></form>', false],
    ["/things/7", "<h1>Saved</h1>", true],
    ["/logins/7", "<h1>Saved</h1>", true],
  ])("to the page %s is an answer only if that asks nobody to sign in", async (location, body, ok) => {
    const { call } = await overHttp({ method: "POST" }, ({ path }) =>
      path === "/things" ? redirect(303, location) : { body, headers: HTML_TYPE },
    );
    expect([(await call()).ok, (await call({}, { write: false })).ok]).toEqual([ok, ok]);
  });

  it("to a sign-in page is no success of a write, even if `ok` names its status", async () => {
    const { call } = await overHttp({ method: "POST", ok: [302] }, () => redirect(302, "/login"));
    expect(failureOf(await call())).toMatchObject({ delivery: "unknown", message: expect.stringContaining("sign-in") });
  });

  it("gives a read another site's web page only if it asked for one", async () => {
    const other = await serve(() => ({ body: "<h1>Hello</h1>", headers: HTML_TYPE }));
    const moved = (): LoopbackReply => redirect(302, other.url);
    expect(failureOf(await (await overHttp({}, moved)).call()).message).toContain("another site's");
    const asking = await overHttp({ headers: { Accept: "text/html" } }, moved);
    expect(resultOf(await asking.call())).toBe("<h1>Hello</h1>");
  });

  it("has a limit", async () => {
    const { call, requests } = await overHttp({}, () => redirect(302, "/things"));
    expect(failureOf(await call()).message).toBe("More than 5 redirects");
    expect(requests).toHaveLength(6);
  });
});

it("gives a file's own bytes to a read that asks for bytes", async () => {
  const body = '\uFEFF{ "price": 1.10 }\n';
  const fields = { method: "GET", headers: { Accept: "application/octet-stream" } } as const;
  const { call } = await overHttp(fields, () => ({ body, headers: { "content-type": "text/plain" } }));
  expect(Buffer.from(resultOf(await call()) as Uint8Array).toString()).toBe(body);
});
