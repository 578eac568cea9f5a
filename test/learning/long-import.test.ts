import { createHash } from "node:crypto";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import type { AgentOperationalEvent, Rumo } from "../../src/index.js";
import { eventsOfPart } from "../../src/learning/events/parts.js";
import { readTime } from "../../src/learning/events/time.js";
import { plainWords } from "../../src/learning/events/words.js";
import { open, tempDb } from "../runs/harness.js";
import { describeStores, open as openStore } from "../store/databases.js";
import { exported, failed, fileOf, jsonLines, ok, type Step, said, T0, task } from "./memory-support.js";

const SHAPES: readonly Step[][] = [
  [said("não era isso, o CPF é 529.982.247-25"), failed("crm.open", { status: 409 }), "USER_RETRY", ok("crm.open", 7)],
  [said("abra"), ["INTENT_RESOLVED", { capabilityId: "crm.find" }], "CLARIFICATION_REQUESTED"],
  [said("日本語"), ["EXECUTION_STARTED", { capabilityId: "hr.add" }], ok("hr.add"), "RESPONSE_GENERATED"],
];

/**
 * More than one commit's worth. Most tasks come in one stretch, some of them backwards. Others get an event much
 * later, in the same commit or the next, with the time of their last: the order of arrival then decides the outcome.
 */
function longLog(): AgentOperationalEvent[] {
  return Array.from({ length: 20_000 }, (_, index) => {
    const at = (number: number): number => T0 + number * 60_000;
    const events = task(`t${index}`, SHAPES[index % 3] ?? [], {}, at(index));
    const earlier = index - (index % 2 === 0 ? 900 : 10_000);
    if (index % 7 === 0 && earlier >= 0) {
      events.push(...task(`t${earlier}`, ["USER_CANCELLATION"], { eventId: `late-${index}` }, at(earlier) + 3000));
    }
    return index % 5 === 0 ? events.reverse() : events;
  }).flat();
}

async function contentOf(rumo: Rumo): Promise<unknown> {
  const events = createHash("sha256").update(await exported(rumo));
  return [events.digest("hex"), await rumo.learn.report({ every: "day" })];
}

describeStores("a long import", (newDatabase) => {
  it("gives what sending its events gives, while another connection stores events", async () => {
    const log = longLog();
    const begun = task("t40", ["USER_CORRECTION"], { eventId: "before" });
    // Two of the last commit's events are repeats.
    const file = fileOf(jsonLines([...log, log[0], log.at(-1)]));
    const db = await newDatabase();
    const [importer, other] = [await open(undefined, { db }), await open(undefined, { db })];
    await other.learn.send(begun);
    const beside: AgentOperationalEvent[] = [];
    const sending: Promise<unknown>[] = [];
    const onProgress = (): void => {
      const events = task(`beside${beside.length}`, [ok("crm.open", 3)]);
      beside.push(...events);
      sending.push(other.learn.send(events));
    };
    expect(await importer.learn.import(file, { onProgress })).toMatchObject({ imported: log.length, duplicates: 2 });
    await Promise.all(sending);

    const sent = await open(undefined, { db: ":memory:" });
    await sent.learn.send([...begun, ...log, ...beside]);
    expect(log.length).toBeGreaterThan(70_000);
    expect(await contentOf(importer)).toEqual(await contentOf(sent));
  }, 120_000);
});

describe("a long import whose commit fails", () => {
  it("says why, keeps none of that commit, and adds the rest when it is run again", async () => {
    const db = tempDb();
    const { tables } = await openStore(db);
    await tables.execute(`CREATE TRIGGER fault BEFORE INSERT ON learning_parts WHEN NEW.task_id = 't9000'
      BEGIN SELECT RAISE(ABORT, 'a planted fault'); END`);
    const log = longLog();
    const [rumo, file] = [await open(undefined, { db }), fileOf(jsonLines(log))];
    await expect(rumo.learn.import(file)).rejects.toMatchObject({
      code: "STORE_FAILED",
      message: expect.stringContaining("a planted fault"),
    });
    expect(await rumo.learn.report()).toMatchObject({ events: 0, tasks: 0 });
    await tables.execute("DROP TRIGGER fault");
    expect(await rumo.learn.import(file)).toMatchObject({ imported: log.length, duplicates: 0 });
  }, 120_000);
});

describe("a character at the edge of a chunk of the file", () => {
  const CHUNK = 1 << 18;

  it.each([0, 1, 2, 3, 4])(
    "is read with %i of its bytes before the edge, and refused if it is cut short",
    async (before) => {
      const line = jsonLines(task("t", [said("😀")]));
      const file = fileOf(" ".repeat(CHUNK - line.indexOf("😀") - before) + line);
      const rumo = await open(undefined, { db: ":memory:" });
      expect(await rumo.learn.import(file)).toMatchObject({ imported: 1 });
      expect(await exported(rumo)).toContain("😀");

      const whole = readFileSync(file);
      appendFileSync(file, Buffer.from("😀").subarray(0, 1 + (before % 3)));
      await expect(rumo.learn.import(file)).rejects.toThrow("is not valid UTF-8 at line 2");
      writeFileSync(file, whole.fill("x", CHUNK - before + 3, CHUNK - before + 4));
      await expect(rumo.learn.import(file)).rejects.toThrow("is not valid UTF-8 at line 1");
    },
  );
});

describe("the short cuts of an import", () => {
  it("read a time as Date.parse does, whatever came before it", () => {
    for (const day of ["1970-01-01", "2026-03-04", "2026-00-04", "2026-03-00", "2026-13-04", "1969-12-31"]) {
      for (const hour of ["00", "09", "23", "24", "25"]) {
        for (const rest of ["59:59.999Z", "00:00.000Z", "60:00.000Z", "07:60.000Z", "07:08.090Z", "07:08.090-03:00"]) {
          const text = `${day}T${hour}:${rest}`;
          expect(readTime(text) ?? Number.NaN, text).toBe(Date.parse(text));
        }
      }
    }
  });

  it("take accents off Western letters as they do in any other text", () => {
    for (let code = 0x80; code < 0x180; code++) {
      const text = `A${String.fromCharCode(code)}b'c`;
      expect(plainWords(text), text).toBe(plainWords(text.normalize("NFD")));
    }
  });

  it("read a part of the first format, whose events hold their own sequences", () => {
    const packed = [12, 40].map((sequence) => [
      sequence,
      T0,
      "USER_RETRY",
      `e${sequence}`,
      {},
      null,
      "c",
      null,
      null,
      null,
      null,
      null,
    ]);
    expect(eventsOfPart({ sequence: 12, task_id: "t", body: JSON.stringify(packed) })).toMatchObject([
      { sequence: 12, eventId: "e12", conversationId: "c", userId: undefined },
      { sequence: 40, eventId: "e40", conversationId: "c", outcome: undefined },
    ]);
  });
});
