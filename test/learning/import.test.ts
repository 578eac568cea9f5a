import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { describe, expect, it } from "vitest";
import { readNumber } from "../../src/learning/events/number.js";
import { readTime } from "../../src/learning/events/time.js";
import { open } from "../runs/harness.js";
import { sharedPath } from "../support/shared-data.js";
import { exported, fileOf, jsonLines, ok, said, task } from "./memory-support.js";

const CLEAN = `case,activity,timestamp
NA,Triagem,2026-03-04T10:00:00Z
NA,Revisão,2026-03-04T10:00:00Z
NA,Revisão,2026-03-04T10:00:00Z
B,Alta,2026-03-25T15:30:00Z
`;
const BRAZILIAN = CLEAN.replace(/2026-03-(\d\d)T(.{5}):00Z/g, "$1/03/2026 $2");

function xesEvent(row: string): string {
  const [, activity, time] = row.split(",");
  return `<event><string key="concept:name" value="${activity}"><string key="concept:name" value="nested"/></string>
    <date key="time:timestamp" value="${time}"/></event>`;
}
const ROWS = CLEAN.trim().split("\n").slice(1);
const XES = `<?xml version="1.0"?><log><global scope="event"><string key="concept:name" value="?"/></global>
<trace>${ROWS.slice(0, 3).map(xesEvent).join("")}<string key="concept:name" value="NA"/></trace>
<trace><string key="concept:name" value="B"/>${ROWS.slice(3).map(xesEvent).join("")}</trace></log>`;

function binaryFile(bytes: Buffer): string {
  const file = fileOf("");
  writeFileSync(file, bytes);
  return file;
}

describe("a time at the end of a month", () => {
  it.each([2026, 2028])("is read only if that day exists in %i", (year) => {
    for (let month = 1; month <= 12; month += 1) {
      for (const day of [28, 29, 30, 31]) {
        const at = Date.UTC(year, month - 1, day);
        const text = `${year}-${String(month).padStart(2, "0")}-${day}T00:00:00Z`;
        expect(readTime(text), text).toBe(at < Date.UTC(year, month) ? at : undefined);
      }
    }
  });
});

describe("an event log", () => {
  it.each<[string, string | Buffer]>([
    ["semicolons, a mark and CRLF", `\uFEFF${CLEAN.replaceAll(",", ";").replaceAll("\n", "\r\n")}`],
    ["a title and blank rows", `"Relatório de março\n\n${CLEAN.replaceAll("\n", "\n,,\n\n")}`],
    ["days first", BRAZILIAN],
    ["months first", CLEAN.replace(/2026-03-(\d\d)T(.{5}):00Z/g, "3/$1/26 $2").replace("15:30", "3:30 PM")],
    ["a date and a time column", BRAZILIAN.replace(/^.*/, "Caso,Atividade,Data,Hora").replaceAll(" ", ",")],
    ["UTF-16 with tabs", Buffer.from(`\uFEFF${CLEAN.replaceAll(",", "\t")}`, "utf16le")],
    ["gzip", gzipSync(CLEAN)],
    ["XES", XES],
    ["gzipped XES", gzipSync(XES)],
  ])("with %s holds the very same events as the clean one", async (_, content) => {
    const rumo = await open(undefined);
    const variant = binaryFile(Buffer.from(content));
    expect(await rumo.learn.import(variant)).toMatchObject({ imported: 4, rejected: 0 });
    expect(await rumo.learn.import(fileOf(CLEAN))).toMatchObject({ imported: 0, duplicates: 4 });
    expect((await rumo.learn.mine()).variants).toEqual([
      { sequence: ["Triagem", "Revisão", "Revisão"], count: 1 },
      { sequence: ["Alta"], count: 1 },
    ]);
  });

  it("is refused where day and month are ambiguous, until told", async () => {
    const rumo = await open(undefined);
    const file = fileOf(BRAZILIAN.replace("25/", "05/"));
    await expect(rumo.learn.import(file)).rejects.toMatchObject({ code: "AMBIGUOUS_DATE", diagnostics: [{ line: 2 }] });
    expect((await rumo.learn.report()).events).toBe(0);
    await rumo.learn.import(file, { dateOrder: "mdy" });
    expect((await rumo.learn.task("B")).task.startedAt).toBe(Date.UTC(2026, 4, 3, 15, 30));
  });

  it("takes columns by name, and says which it lacks", async () => {
    const rumo = await open(undefined);
    const file = fileOf(CLEAN.replace("case", "Pedido"));
    await expect(rumo.learn.import(file)).rejects.toThrow(/no column for the case\. Line 1 has "Pedido"/);
    expect(await rumo.learn.import(file, { case: "pedido" })).toMatchObject({ imported: 4 });
  });

  it("has each bad row reported by its line", async () => {
    const rumo = await open(undefined);
    const rows = [
      'C,"two\r\nlines",2026-03-01',
      "C,,2026-03-01",
      "C,x,2026-02-30",
      "C,x,2026-03-01,extra",
      'C,"open',
      "D",
    ];
    const result = await rumo.learn.import(fileOf(`Title\n${CLEAN}${rows.join("\n")}`));
    expect(result.imported).toBe(5);
    expect(result.problems.map((problem) => problem.line)).toEqual([9, 10, 11, 12]);
  });

  it("says so when it is cut short, missing, or a folder", async () => {
    const rumo = await open(undefined);
    expect(await rumo.learn.import(fileOf(XES.slice(0, -20)))).toMatchObject({ imported: 3, rejected: 1 });
    for (const file of [binaryFile(gzipSync(CLEAN).subarray(0, 40)), `${fileOf("")}.absent`, join(fileOf(""), "..")]) {
      await expect(rumo.learn.import(file)).rejects.toMatchObject({ code: "INVALID_FILE" });
    }
  });

  it.each([
    ...["2026/03/25 14:30:00.000", "2026-03-25 11:30-03", "25.03.2026 14h30", "25 de março de 2026 às 14:30"],
    ...["Wed, 25 Mar 2026 14:30:00 GMT", "March 25, 2026 2:30 PM", "25-Mar-26 14:30", "20260325T143000Z"],
    ...["1774449000", "1774449000000", "46106,6041666667"],
  ])("reads the time %j", (text) => expect(readTime(text)).toBe(Date.UTC(2026, 2, 25, 14, 30)));
});

it("reads a duration in either convention, and does not guess", () => {
  const spellings = ["1250.5", "1250,5", "1,250.5", "1.250,5", "1 250,5", "1.2505E+03"];
  expect(spellings.map((text) => readNumber(text))).toEqual(spellings.map(() => 1250.5));
  expect(["1,250", "-1", "about 3"].map((text) => readNumber(text))).toEqual([undefined, undefined, undefined]);
});

describe("JSON Lines", () => {
  it("keeps the good lines, numbers the bad ones, and changes nothing the second time", async () => {
    const rumo = await open(undefined);
    const [first, second] = task("t", [said("oi"), ok("a")]);
    const bad = [{ ...first, eventType: "NOPE" }, { ...first, timestamp: "soon" }, { ...first, durationMs: -1 }, 7];
    const file = fileOf(`${jsonLines([first])}\n{"cut": "ana@example.com\n${jsonLines([...bad, second, first])}`);
    const result = await rumo.learn.import(file);
    expect(result).toMatchObject({ imported: 2, duplicates: 1, rejected: 5 });
    expect(result.problems.map((problem) => problem.line)).toEqual([3, 4, 5, 6, 7]);
    expect(JSON.stringify(result)).not.toContain("example.com");
    const before = await rumo.learn.report();
    expect(await rumo.learn.import(file)).toMatchObject({ imported: 0, duplicates: 3 });
    expect(await rumo.learn.report()).toEqual(before);
  });

  it("reads an indented array too, and a stray brace costs only its own line", async () => {
    const rumo = await open(undefined);
    const events = task("t", [said("oi"), ok("a")]);
    expect(await rumo.learn.import(fileOf(JSON.stringify(events, null, 2)))).toMatchObject({
      imported: 2,
      rejected: 0,
    });
    expect(await rumo.learn.import(fileOf(`{\n${jsonLines(events)}`))).toMatchObject({
      duplicates: 2,
      problems: [{ line: 1 }],
    });
  });

  it("leaves another tenant's lines out, and says so", async () => {
    const rumo = await open(undefined);
    const file = fileOf(jsonLines(["acme", "beta"].flatMap((tenantId) => task(tenantId, [ok("a")], { tenantId }))));
    await expect(rumo.learn.import(file)).rejects.toMatchObject({ code: "OTHER_TENANT" });
    expect(await rumo.learn.import(file, { tenant: "acme" })).toMatchObject({
      imported: 1,
      otherTenants: [{ tenant: "beta", events: 1, firstLine: 2 }],
    });
    expect((await rumo.learn.report({ tenant: "beta" })).tasks).toBe(0);
  });
});

it("exports CSV that holds no formula, under any separator, and that reads back", async () => {
  const [rumo, copy] = [await open(undefined), await open(undefined)];
  const names = ["=1+1", "+SUM(A1)", "-2", "@x", "a;=cmd", "a\t=b", "'=quoted", 'say "hi",=x'];
  await rumo.learn.send(names.flatMap((name) => task(name, [ok(name), said(`${name};${name}`)], { userId: name })));
  const csv = await exported(rumo, { format: "csv" });
  for (const delimiter of [",", ";", "\t"]) {
    const text = delimiter === "," ? csv : csv.replaceAll('"', "");
    const cells = parse(text, { delimiter, bom: true, relax_column_count: true }).flat();
    expect(cells.filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
  }
  await copy.learn.import(fileOf(csv));
  expect(await exported(copy)).toBe(await exported(rumo));
});

const data = sharedPath("data");
describe.skipIf(data === undefined)("public data", () => {
  async function imported(folder: string, name: string) {
    const rumo = await open(undefined);
    expect(await rumo.learn.import(join(data ?? "", folder, name))).toMatchObject({ rejected: 0, duplicates: 0 });
    const expected = JSON.parse(readFileSync(join(data ?? "", folder, "expected.json"), "utf8"))[name];
    return { expected, mining: await rumo.learn.mine(), report: await rumo.learn.report() };
  }

  it("gives the figures of the Sepsis log", async () => {
    const { expected, mining, report } = await imported("event-logs", "sepsis.csv");
    expect({
      cases: mining.cases,
      events: report.events,
      variants: mining.variants.length,
      topVariantCounts: mining.variants.slice(0, 5).map((variant) => variant.count),
      topDirectlyFollows: mining.directlyFollows.slice(0, 3),
    }).toEqual(expected);
  });

  it("gives the figures of the airline agent's runs", async () => {
    const { expected, mining, report } = await imported("agent-traces", "airline-runs.jsonl");
    const tools = report.capabilities.map((each) => [each.id, { calls: each.invocations, errors: each.failures }]);
    expect([report.tasks, report.invocations, report.failures]).toEqual([
      expected.trajectories,
      expected.calls,
      expected.errors,
    ]);
    expect(Object.fromEntries(tools)).toEqual(expected.perTool);
    const grams = mining.sequences.map(({ cases, ...rest }) => ({ trajectories: cases, ...rest }));
    expect(grams).toEqual(expect.arrayContaining(expected.top3grams));
    expect(grams.slice(0, 7)).toEqual(expected.top3grams.slice(0, 7));
  });
});
