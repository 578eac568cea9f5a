import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import type { AgentOperationalEvent, Rumo } from "../../src/index.js";
import { readNumber } from "../../src/learning/events/number.js";
import { isoTime, readInstant, readTime } from "../../src/learning/events/time.js";
import { timeReaderFor } from "../../src/learning/events/time-format.js";
import { visibleText } from "../../src/learning/events/words.js";
import { Decimal } from "../../src/model/decimal.js";
import { open } from "../runs/harness.js";
import { exported, fileOf } from "./memory-support.js";

const AT = "2026-03-25T09:00:00";
const log = (...rows: string[]) => `case,activity,timestamp\n${rows.join("\n")}\n`;
const sequences = async (rumo: Rumo) => (await rumo.learn.mine()).variants.map((each) => each.sequence.join(" > "));
const eventsOf = async (rumo: Rumo) =>
  (await exported(rumo)).split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));

function bytesFile(bytes: Buffer): string {
  const file = fileOf("");
  writeFileSync(file, bytes);
  return file;
}

describe("a log's encoding", () => {
  const text = log(`1,Revisão,${AT}Z`);
  const xes = (encoding: string) =>
    `<?xml version="1.0" encoding="${encoding}"?><log><trace><event><string key="concept:name" value="Revisão"/>
    <date key="time:timestamp" value="${AT}Z"/></event></trace></log>`;

  it.each<[string, Buffer, string?]>([
    ["the option", Buffer.from(text, "latin1"), "windows-1252"],
    ["the option, for UTF-16 with no mark", Buffer.from(text, "utf16le"), "utf-16le"],
    ["the mark, before the option", Buffer.from(`\uFEFF${text}`, "utf16le").swap16(), "windows-1252"],
    ["the XML declaration", gzipSync(Buffer.from(xes("ISO-8859-1"), "latin1"))],
    ["the option, before the declaration", Buffer.from(xes("ISO-8859-1")), "utf-8"],
    ["UTF-8, if the declaration cannot be true", Buffer.from(xes("utf-16"))],
  ])("is given by %s", async (_, bytes, encoding) => {
    const rumo = await open(undefined);
    await rumo.learn.import(bytesFile(bytes), { encoding });
    expect(await sequences(rumo)).toEqual(["Revisão"]);
  });

  it.each<[Buffer, RegExp, string?]>([
    [Buffer.from(text, "latin1"), /not valid UTF-8 at line 2.*--encoding/],
    [Buffer.from(`${text}é`).subarray(0, -1), /at line 3.*--encoding/],
    [Buffer.from(log(`1,a,${AT}Z`), "utf16le"), /NULs.*--encoding/],
    [Buffer.from(xes("klingon")), /unknown encoding "klingon".*--encoding/],
    [Buffer.from(`\uFEFF${text}`), /--encoding\) cannot be "klingon"/, "klingon"],
  ])("is never guessed (%#)", async (bytes, message, encoding) => {
    await expect((await open(undefined)).learn.import(bytesFile(bytes), { encoding })).rejects.toThrow(message);
  });

  it("leaves nothing behind when a late byte is bad", async () => {
    const rumo = await open(undefined);
    // Past the size at which an import commits.
    const blanks = `${" ".repeat(1 << 20)}\n`.repeat(17);
    const file = bytesFile(Buffer.from(`{"calls":[{"tool":"Ã©"}]}\n${blanks}{"calls":[{"tool":"é"}]}`, "latin1"));
    await expect(rumo.learn.import(file)).rejects.toThrow(/at line 19/);
    expect((await rumo.learn.report()).events).toBe(0);
  });
});

describe("characters that cannot be seen", () => {
  it("make no second case, activity or event", async () => {
    const rumo = await open(undefined);
    const odd = `ca\u200bse,\uFEFFactivity,timestamp,lifecycle,durationMs
A\u00a01,Re\u00advisa\u0303o  final\u200e,\u200e25/03/2026\u202f09:00,st\u2060art,
\u200b,,
A 1\u200d,Revisão\u2009final,${AT}Z\u200b,,1\u202f200\u200b`;
    expect(await rumo.learn.import(fileOf(odd))).toMatchObject({ imported: 2, rejected: 0 });
    expect(await eventsOf(rumo)).toMatchObject([
      { correlationId: "A 1", capabilityId: "Revisão final", eventType: "EXECUTION_STARTED" },
      { correlationId: "A 1", capabilityId: "Revisão final", durationMs: 1200 },
    ]);
    expect(await rumo.learn.import(fileOf(log(`A 1,Revisão final,${AT}Z`)))).toMatchObject({ duplicates: 1 });
    expect((await rumo.learn.task("A\u00a01")).trace).toHaveLength(2);
  });

  it.each(["می\u200cروم", "क्\u200dष", "ന്\u200d", "👩\u200d💻", "❤\ufe0f\u200d🔥", "m²"])("stay in %s", (name) => {
    expect(visibleText(name)).toBe(name);
  });
});

describe("order within a millisecond", () => {
  it.each([
    [`${AT}.0001Z`, `${AT}.000100Z`],
    ["25/03/2026 06:00:00,123456789 -03:00", `${AT}.123456789Z`],
    ["1774429200.000999", `${AT}.000999Z`],
    ["1774429200000.5", `${AT}.000500Z`],
    ["1774429200000001", `${AT}.000001Z`],
    ["1774429200999999999", `${AT}.999999999Z`],
  ])("is read from %s", (text, iso) => expect(isoTime(readInstant(text) ?? { at: 0 })).toBe(iso));

  it("holds across imports, for one activity too, and through an export", async () => {
    const [rumo, copy] = [await open(undefined), await open(undefined)];
    for (const row of [`1,a,${AT}Z`, `1,a,${AT}.000000002Z`, `1,b,${AT}.000000001Z`]) {
      await rumo.learn.import(fileOf(log(row)));
    }
    await copy.learn.import(fileOf((await exported(rumo)).split("\n").reverse().join("\n")));
    expect([await sequences(rumo), await sequences(copy)]).toEqual([["a > b > a"], ["a > b > a"]]);
  });
});

it("does not double what 0.1.0 imported", async () => {
  const rumo = await open(undefined);
  const idsOfThatVersion = [
    ...["eb3fd081-faa8-fa15-f9e8-574ea4c4bf7e", "acb60dbe-8db5-fe54-4368-f4464c5eec48"],
    ...["bc43ebf2-7ef2-acf0-2ed9-5c141250d5fc", "1b424946-04f9-5536-7025-06e55d291dbd"],
    ...["7904cf18-6989-bef1-b6bc-50a563f5c569", "61ff165e-4980-489a-000e-2d9688b79a5e"],
  ];
  const rest = { timestamp: `${AT}Z`, correlationId: "old", eventType: "ACTIVITY_NOTED" } as const;
  await rumo.learn.send(idsOfThatVersion.map((eventId) => ({ eventId, ...rest })));
  const rows = [
    `A\u00a01,Open\u00a0order,${AT}Z`,
    `B,pack,${AT}.000900Z`,
    `B,pack,${AT}.000100Z`,
    "B,ship,1774429200.0126",
  ];
  expect(await rumo.learn.import(fileOf(log(...rows, `B,new,${AT}.0005Z`)))).toMatchObject({
    imported: 1,
    duplicates: 4,
  });
  const trajectory = '{"task":1234567890123456789,"reward":1,"calls":[{"tool":"a"}]}';
  expect(await rumo.learn.import(fileOf(trajectory))).toMatchObject({ imported: 0, duplicates: 2 });
});

it("reads a trajectory whose values are all texts, and knows it again", async () => {
  const rumo = await open(undefined);
  const trajectory = (tool: string) => fileOf(JSON.stringify({ reward: "1", calls: [{ tool, error: "false" }] }));
  await rumo.learn.import(trajectory("a\u00a0b "));
  expect(await rumo.learn.import(trajectory("a b"))).toMatchObject({ imported: 0 });
  expect(await eventsOf(rumo)).toMatchObject([{ eventType: "EXECUTION_SUCCEEDED" }, { outcome: "SUCCESS" }]);
});

describe("separators in numbers", () => {
  const fileWith = (delimiter: string, durations: readonly string[], cost = "") =>
    fileOf(
      [
        ["case", "activity", "time", "durationMs", "cost"],
        ...durations.map((each) => ["1", `n${each}`, AT, each, cost]),
      ]
        .map((cells) => cells.map((cell) => (cell.includes(delimiter) ? `"${cell}"` : cell)).join(delimiter))
        .join("\n"),
    );

  it.each<[string, string[], number | undefined, string?]>([
    [";", ["4.500", "1.200,5"], 4500],
    [";", ["4,500", "12,5"], 4.5],
    [";", ["4.500", "0.25"], 4.5],
    [",", ["4.500", "1.200.000"], 4500],
    [",", ["4.500", "12,5"], 4500],
    [",", ["4,500", "12,34,567"], 4500],
    [",", ["4.500", "7"], 4.5],
    [",", ["4.500", "7"], undefined, "12,5"],
    [",", ["4,500", "7"], undefined],
    ["\t", ["4.500", "7"], undefined],
    [";", ["4.500", "1,5", "1.5"], undefined],
  ])("between %j, the first of %j is %s, in any order", async (delimiter, durations, expected, cost) => {
    for (const rows of [durations, durations.toReversed()]) {
      const rumo = await open(undefined);
      const { rejected } = await rumo.learn.import(fileWith(delimiter, rows, cost));
      const first = (await eventsOf(rumo)).find((event) => event.capabilityId === `n${durations[0]}`);
      expect([first?.durationMs, rejected]).toEqual([expected, expected === undefined ? 1 : 0]);
    }
  });

  it("are asked for by line, value and option", async () => {
    const rumo = await open(undefined);
    const file = fileWith(";", ["4.500"]);
    expect((await rumo.learn.import(file)).problems[0]?.message).toMatch(/Line 2.*"4.500".*4.5 or 4500.*--decimal/);
    await rumo.learn.import(file, { decimal: "comma" });
    expect(await eventsOf(rumo)).toMatchObject([{ durationMs: 4500 }]);
  });

  it("may be spaces or apostrophes, and must stand in their places", () => {
    const read = (texts: string[]) => texts.map((text) => readNumber(text));
    expect(read(["1\u00a0200,5", "1'200.5", "1’200,500", "1,23,456.5", "0,500"])).toEqual([
      1200.5, 1200.5, 1200.5, 123456.5, 0.5,
    ]);
    expect(read(["1,2,3", "1 20", "1.20.5", ".", ""])).toEqual(Array(5).fill(undefined));
  });
});

describe("a time format", () => {
  it.each([
    ["dd-MM-yyyy:HH.mm", "03-04-2026:14.30", "2026-04-03T14:30:00.000Z"],
    ["yyyyMMddHHmmssSSS", "20260403143005007", "2026-04-03T14:30:05.007Z"],
    ["M/d/yy h:mm a", "4/3/26 12:30\u202fam", "2026-04-03T00:30:00.000Z"],
    ["[dd/MMM/yyyy:HH:mm:ss Z]", "[03/Apr/2026:14:30:00 -0330]", "2026-04-03T18:00:00.000Z"],
    ["uuuu-dd-MM'T'HH:mm:ss.SSSSSSXXX", "2026-03-04T14:30:00.000001Z", "2026-04-03T14:30:00.000001Z"],
    ["EEE MMMM d H 'o''clock' z yyyy", "Fri April 3 9 o'clock UTC 2026", "2026-04-03T09:00:00.000Z"],
    ["yyyy年M月d日", "2026年4月3日", "2026-04-03T00:00:00.000Z"],
    ["dd.MM.yyyy", "31.04.2026", undefined],
    ["dd.MM.yyyy", "03x04x2026", undefined],
    ["dd.MM.yyyy HH z", "03.04.2026 14 CST", undefined],
  ])("%s reads %s as %s", (format, text, iso) => {
    const instant = timeReaderFor(format)(text);
    expect(instant && isoTime(instant)).toBe(iso);
  });

  it.each([
    ["YYYY-MM-DD", /YYYY means nothing/],
    ["%Y-%m-%d", /% is not used/],
    ["yyyy-mm-dd", /no month/],
    ["yyyy-MM-dd HH:MM", /month twice/],
    ["yyyy-MM-dd hh:mm", /AM or PM/],
    ["yyyy-MM-dd HH:mm:SS", /no seconds/],
    ["yyyy-MM-dd'T", /never closes/],
  ])("%s is refused", (format, message) => expect(() => timeReaderFor(format)).toThrow(message));

  it("is named where a time is refused, and then is the only spelling", async () => {
    const rumo = await open(undefined);
    const file = fileOf(log("1,a,2026_03_04", `1,b,${AT}Z`));
    const refusal = (line: number) => [{ line, message: expect.stringContaining("--time-format") }];
    expect((await rumo.learn.import(file)).problems).toMatchObject(refusal(2));
    expect(await rumo.learn.import(file, { timeFormat: "yyyy_dd_MM" })).toMatchObject({
      imported: 1,
      problems: refusal(3),
    });
  });

  it.each(["25-03-2026:09.00", "25/Mar/2026:09:00:00 +0000", "25.3.2026 9.00.00", "202603250900"])(
    "is not needed for %s",
    (text) => expect(readInstant(text)?.at).toBe(Date.parse(`${AT}Z`)),
  );
});

describe("long numbers", () => {
  const ids = ["1234567890123456789", "1234567890123456790"];

  it("keep their digits in JSON Lines", async () => {
    const rumo = await open(undefined);
    const line = (id: string) =>
      `{"eventId":${id},"correlationId":${id},"timestamp":1774429200000000001,"eventType":"USER_RETRY","durationMs":0.10000000000000000555,"payload":{"target":${id}}}`;
    await rumo.learn.import(fileOf(ids.map(line).join("\n")));
    expect(await eventsOf(rumo)).toMatchObject(
      ids.map((id) => ({ correlationId: id, timestamp: `${AT}.000000001Z`, durationMs: 0.1, payload: { target: id } })),
    );
    for (const id of ids) {
      expect(await rumo.learn.import(fileOf(`{"task":${id},"calls":[]}`))).toMatchObject({ imported: 1 });
    }
  });

  it.each(["record", "send"])("keep their digits through %s", async (method) => {
    const rumo = await open(undefined);
    const payload = { rate: new Decimal("1.234567890123456789"), cost: new Decimal("0.50000000000000000001") };
    const event = { eventId: 1n, correlationId: BigInt(ids[0] ?? ""), timestamp: AT, eventType: "USER_RETRY", payload };
    if (method === "send") await rumo.learn.send([event as unknown as AgentOperationalEvent]);
    else rumo.learn.record(event as unknown as AgentOperationalEvent);
    expect(await eventsOf(rumo)).toMatchObject([
      { correlationId: ids[0], payload: { rate: "1.234567890123456789", cost: 0.5 } },
    ]);
  });

  it("that a spreadsheet has rounded do not join cases", async () => {
    const { problems } = await (await open(undefined)).learn.import(fileOf(log(`1.23457E+18,a,${AT}`)));
    expect(problems[0]?.message).toMatch(/rounded by a spreadsheet/);
  });
});

it("does not take an hour written as ten digits for seconds since 1970", () => {
  expect([readTime("2026032514"), readTime("1774447200")]).toEqual([undefined, 1_774_447_200_000]);
});
