import { describe, expect, it } from "vitest";
import { Decimal } from "../../src/model/decimal.js";
import { ALLOW_ALL, open } from "../runs/harness.js";
import { failureOf, overHttp, resultOf, serve, subject } from "./harness.js";

const PNG = Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0x00, 0xff);
const BASE64 = Buffer.from(PNG).toString("base64");
const FORM = "application/x-www-form-urlencoded";
const latin1 = (text: string) => new Uint8Array(Buffer.from(text, "latin1"));
const typed = (type: string | undefined): Record<string, string> => (type ? { "content-type": type } : {});

async function sending(type: string | undefined, value: unknown, body: unknown = "${facts.value}") {
  const { call, requests } = await overHttp({ method: "POST", headers: typed(type), body });
  return { outcome: await call({ value }), requests, sent: requests[0]?.bytes.toString("latin1") };
}

describe("a write's reply", () => {
  it.each([
    ["text/plain; charset=windows-1252", "\x80 \x96", "€ –"],
    ["application/json; charset=utf-8", "\xff\xfe[\x001\0]\0", [1]],
    ["text/csv; charset=Shift_JIS", "\x93\xfa", "日"],
    ["application/vnd.github.diff", "+ a", "+ a"],
    ["image/svg+xml", "<svg/>", "<svg/>"],
    ["application/pdf; charset=utf-8", "%PDF", latin1("%PDF")],
    ["application/octet-stream", "[1] ", latin1("[1] ")],
    ["application/octet-stream", "", null],
    ["application/json", '"\xe9"', latin1('"\xe9"')],
    ["text/plain; charset=unheard-of", "a", latin1("a")],
    [undefined, "\x89PNG", latin1("\x89PNG")],
  ])("of the type %s with %j is %j", async (type, body, result) => {
    const { call } = await overHttp({ method: "POST" }, () => ({
      headers: typed(type),
      body: Buffer.from(body, "latin1"),
    }));
    expect(resultOf(await call())).toStrictEqual(result);
  });

  it("is JSON that is labelled as bytes, if JSON alone was asked for", async () => {
    const reply = { headers: typed("binary/octet-stream"), body: "[1]" };
    const { call } = await overHttp({ headers: { Accept: "application/json" } }, () => reply);
    expect(resultOf(await call())).toEqual([1]);
  });

  it.each([
    ["text/plain; charset=iso-8859-1", "HTTP 422: não"],
    ["text/plain", "HTTP 422: 3 bytes that are not text"],
  ])("that is an error in %s is quoted as %s", async (type, message) => {
    const { call } = await overHttp({ method: "POST" }, () => ({
      status: 422,
      headers: typed(type),
      body: Buffer.from("não", "latin1"),
    }));
    expect(failureOf(await call())).toMatchObject({ message, delivery: "refused" });
  });
});

it("reads a token by its charset", async () => {
  const body = Buffer.from('{"access_token":"token-1"}', "utf16le");
  const auth = { kind: "oauth2", tokenUrl: "${env.BASE}/token", clientId: "a", clientSecret: "b" } as const;
  const reply = { headers: typed("application/json; charset=utf-16le"), body };
  const { call, requests } = await overHttp({}, () => reply, { service: { url: "${env.BASE}", auth } });
  await call();
  expect(requests[1]?.headers.authorization).toBe("Bearer token-1");
});

it.each([
  ["89504e4700ff", PNG],
  ["fffee900", "é"],
])("reads a command's output %s as %j", async (hex, result) => {
  const argv = [process.execPath, "-e", `process.stdout.write(Buffer.from("${hex}", "hex"))`];
  expect(resultOf(await subject({ kind: "command", argv, cwd: "." }).call())).toStrictEqual(result);
});

describe("a body", () => {
  it.each([
    ["image/png", PNG, "\x89PNG\0\xff"],
    ["image/png", { base64: BASE64 }, "\x89PNG\0\xff"],
    [undefined, PNG, "\x89PNG\0\xff"],
    [undefined, { base64: BASE64 }, `{"base64":"${BASE64}"}`],
    ["text/plain; charset=windows-1252", "€é", "\x80\xe9"],
    ['application/json; charset="ISO-8859-1"', ["é"], '["\xe9"]'],
    ["text/xml; charset=utf-16", "é", "\xff\xfe\xe9\0"],
    ["text/plain; charset=shift_jis", "日", "\x93\xfa"],
    [`${FORM}; charset=iso-8859-1`, { é: "ç&" }, "%E9=%E7%26"],
  ])("of the type %s takes %j", async (type, value, expected) => {
    const { sent, requests } = await sending(type, value);
    expect(sent).toBe(expected);
    expect(requests[0]?.headers["content-type"]).toBe(
      type ?? (value === PNG ? "application/octet-stream" : "application/json"),
    );
  });

  it.each([
    ["image/png", { base64: "not base64!" }],
    ["image/png", { base64: "AAAAA" }],
    ["image/png", { base64: null }],
    ["text/plain; charset=iso-8859-1", "€"],
    ["text/plain; charset=us-ascii", "é"],
    ["text/plain; charset=utf-32", "a"],
    ["text/plain", "\ud800"],
    [`${FORM}; charset=iso-8859-1`, { name: "日" }],
  ])("of the type %s refuses %j", async (type, value) => {
    const { outcome, requests } = await sending(type, value);
    expect([failureOf(outcome).delivery, requests]).toEqual(["unsent", []]);
  });

  it.each([
    [PNG, 'filename="file"\r\nContent-Type: application/octet-stream\r\n\r\n\x89PNG\0\xff\r\n'],
    [{ base64: BASE64 }, 'filename="file"\r\nContent-Type: application/octet-stream\r\n\r\n\x89PNG\0\xff\r\n'],
    [
      { filename: "a.png", type: "image/png", base64: PNG },
      '"a.png"\r\nContent-Type: image/png\r\n\r\n\x89PNG\0\xff\r\n',
    ],
  ])("has %j as a multipart file", async (value, part) => {
    expect((await sending("multipart/form-data", value, { file: "${facts.value}" })).sent).toContain(part);
  });
});

it.each([[PNG], [latin1("\xef\xbb\xbf [1.0] ")], [new Uint8Array()]])(
  "passes %j from a read to a write",
  async (file) => {
    const { url, requests } = await serve(() => ({
      headers: typed("application/octet-stream"),
      body: Buffer.from(file),
    }));
    const rumo = await open({
      capabilities: [
        { id: "get", provides: ["file"], run: { http: { url } } },
        { id: "put", provides: ["copy"], run: { http: { method: "PUT", url, body: "${facts.file}" } } },
      ],
      goals: [{ id: "main", achieve: ["copy"] }],
      policies: ALLOW_ALL,
    });
    expect((await rumo.run("main", { yes: true })).status).toBe("COMPLETED");
    expect(requests[1]?.bytes).toEqual(Buffer.from(file));
  },
);

describe.each([1234567890123456789n, new Decimal("0.123456789012345678901")])("the number %s", (value) => {
  const n = "${facts.value}";
  it.each([FORM, "multipart/form-data", "text/plain"])(
    "keeps its digits everywhere, beside a body in %s",
    async (type) => {
      const fields = { query: { n, deep: { n } }, headers: { ...typed(type), n }, cookies: { n }, body: { n } };
      const { call, requests } = await overHttp({ method: "POST", url: `\${env.BASE}/${n}`, ...fields });
      await call({ value });
      expect(requests).toMatchObject([
        {
          url: `/${value}?n=${value}&deep%5Bn%5D=${value}`,
          headers: { n: `${value}`, cookie: `n=${value}` },
          body: expect.stringContaining(`${value}`),
        },
      ]);
    },
  );

  it("keeps its digits as a cursor", async () => {
    const next = { by: "cursor", cursor: "result.next", param: "after" } as const;
    const { call, requests } = await overHttp({ next, items: "[]" }, ({ query }) => ({
      body: query.has("after") ? "{}" : `{"next":${value}}`,
    }));
    await call();
    expect(requests[1]?.query.get("after")).toBe(`${value}`);
  });
});

it("numbers a list in the style deepObject, in a query and a form", async () => {
  const fields = { a: ["x", "y"], b: { c: [1] }, plain: ["x", "y"] };
  const deep = { a: { style: "deepObject" }, b: { style: "deepObject" } } as const;
  const styles = { query: deep, body: deep };
  const { call, requests } = await overHttp({
    method: "POST",
    headers: typed(FORM),
    query: fields,
    body: fields,
    styles,
  });
  await call();
  const expected = "a[0]=x&a[1]=y&b[c][0]=1&plain=x&plain=y";
  expect([requests[0]?.url, requests[0]?.body].map((text) => decodeURIComponent(text ?? ""))).toEqual([
    `/things?${expected}`,
    expected,
  ]);
});

it.each([
  ["application/octet-stream", "${facts.value}", { base64: "AA==", name: "a" }],
  ["multipart/form-data", { file: "${facts.value}" }, { text: "hello", channel: "a" }],
])("refuses a file with a field that %s would lose", async (type, body, value) => {
  const styles = { body: { file: { style: "file" } } } as const;
  const { call, requests } = await overHttp({ method: "POST", headers: typed(type), body, styles });
  expect(failureOf(await call({ value })).message).toContain("Cannot render body");
  expect(requests).toEqual([]);
});

it("takes {} for an empty page of a cursor, and no other reply without the list", async () => {
  const paging = { next: { by: "cursor", cursor: "result.next", param: "after" }, items: "result.files" } as const;
  const answering = async (body: string) => (await overHttp(paging, () => ({ body }))).call();
  expect(resultOf(await answering("{}"))).toEqual([]);
  expect(failureOf(await answering('{"folders":[1]}')).message).toContain("not a list");
});
