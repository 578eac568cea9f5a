import { load } from "js-yaml";
import { describe, expect, it } from "vitest";
import { check, type ImportResult } from "../../src/index.js";
import { serve } from "../handlers/harness.js";
import { importApi, including, operation } from "./harness.js";

const [TEXT, NUMBER, LIST] = [{ type: "string" }, { type: "integer" }, { type: "array" }];
const ALL = [{ id: 1 }, { id: 2 }, { id: 3 }];

function described(query: object, schema: object, headers?: object): object {
  const parameters = Object.entries(query).map(([name, each]) => ({ name, in: "query", schema: each }));
  return { parameters, responses: { 200: { headers, content: { "application/json": { schema } } } } };
}
const suggested = ({ warnings }: ImportResult) => load(/\{ merge.*\}/.exec(warnings[0]?.hint ?? "")?.[0] ?? "");
const from = (start: number) => ALL.slice(start, start + 2);

describe("suggested paging", () => {
  it.each<[string, object, (at: number) => object]>([
    ["page", described({ page: NUMBER }, LIST), (at) => ({ json: at > 2 ? null : from(at * 2 - 2) })],
    [
      "page",
      described({ page: { minimum: 0 } }, { properties: { rows: LIST } }),
      (at) => ({ json: { rows: at > 1 ? null : from(at * 2) } }),
    ],
    ["$skip", described({ $skip: NUMBER }, LIST), (at) => ({ json: from(at) })],
    [
      "at",
      described({}, LIST, { Link: {} }),
      (at) => ({ json: from(at), headers: at ? {} : { link: '<?at=2>; rel="next"' } }),
    ],
    [
      "at",
      described({}, { properties: { value: LIST, "@odata.nextLink": TEXT } }),
      (at) => ({ json: { value: from(at), "@odata.nextLink": at ? undefined : "?at=2" } }),
    ],
    [
      "cursor",
      described(
        { cursor: TEXT },
        {
          required: ["ok"],
          properties: { ok: { const: true }, members: LIST, response_metadata: { properties: { next_cursor: TEXT } } },
        },
      ),
      (at) => ({ json: { ok: true, members: from(at), response_metadata: { next_cursor: at ? "" : "2" } } }),
    ],
    [
      "starting_after",
      described({ starting_after: TEXT }, { properties: { data: LIST, has_more: {} } }),
      (at) => ({ json: { data: from(at), has_more: !at } }),
    ],
  ])("by %s reads the whole list once it is pasted (%#)", async (name, fields, reply) => {
    const imported = await operation("/things", "get", fields);
    const server = await serve(({ url }) => reply(Number(new URL(url, "http://x").searchParams.get(name))));
    const own = { capabilities: [suggested(imported)], goals: [{ id: "g", achieve: ["op.result"] }] };
    const rumo = await including(imported, own, { SHOP_URL: server.url });
    expect((await rumo.run("g")).outputs).toEqual({ "op.result": ALL });
  });

  it.each<[object, string | true]>([
    [{ page: { description: "First page is 0." } }, "next: { page: page, start: 0 }"],
    [{ page: { description: "Above 0.", minimum: 1 } }, "next: { page: page }"],
    [{ page: { description: "Page number (0..N)" } }, true],
    [{ firstResult: NUMBER, maxResults: NUMBER }, "next: { offset: firstResult }"],
    [{ first: NUMBER, max: NUMBER }, true],
  ])("for %j is %s", async (query, paged) => {
    expect((await operation("/things", "get", described(query, LIST))).catalog.capabilities[0]?.run.http.paged).toBe(
      paged,
    );
  });

  it("is one warning for many reads, with a comment above each, and none for a record", async () => {
    const paths = Array.from({ length: 30 }, (_, index) => [`/t${index}`, { get: described({ page: NUMBER }, LIST) }]);
    const imported = await importApi({ paths: Object.fromEntries(paths) });
    expect(imported.warnings).toHaveLength(1);
    expect(imported.yaml.match(/# .*\{ merge: /g)).toHaveLength(30);
    const scan = await operation("/scan", "get", described({ page: NUMBER }, { properties: { text: TEXT } }));
    expect(scan.warnings).toEqual([]);
  });
});

describe("a first page", () => {
  it("is refused by the run where the check cannot tell where a list comes from", async () => {
    const imported = await operation("/things", "get", described({ page: NUMBER }, LIST));
    const server = await serve(() => ({ json: ALL }));
    const goals = [
      { id: "one", inputs: ["op.result"], achieve: ["op.result"] },
      { id: "all", each: { in: "op.result", with: { "op.result": "item" }, goal: "one" } },
    ];
    const rumo = await including(imported, { goals }, { SHOP_URL: server.url });
    expect((await rumo.run("all")).error?.message).toContain("only the first page");
  });

  const capabilities = [
    { id: "ids", provides: ["ids"], run: { expr: 'facts["op.result"].map(x, x.id)' } },
    { id: "other", use: "op", as: { "op.result": "others" } },
    { id: "pay", provides: ["paid"], effect: "write" },
  ];
  const each = (list: string) => ({
    goals: [
      { id: "one", achieve: ["paid"] },
      { id: "all", each: { in: list, goal: "one" } },
    ],
  });
  const guard = (fact: string) => ({
    constraints: [{ id: "c", before: "pay", expression: `size(facts["${fact}"]) == 0` }],
  });

  it.each([each("op.result"), each("ids"), guard("op.result"), guard("others")])(
    "is refused for %j until `next` is set",
    async (use) => {
      const { catalog } = await operation("/things", "get", described({ per_page: NUMBER }, LIST));
      const errors = async (...merges: object[]) => {
        const all = [...catalog.capabilities, ...capabilities, ...merges];
        const { diagnostics } = await check({ ...catalog, ...use, capabilities: all } as never);
        return diagnostics.filter(({ severity }) => severity === "error").map(({ code }) => code);
      };
      expect(await errors()).toEqual(["FIRST_PAGE_ONLY"]);
      for (const next of [false, "link"]) expect(await errors({ merge: "op", run: { http: { next } } })).toEqual([]);
    },
  );
});
