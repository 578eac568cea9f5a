import fc from "fast-check";
import { expect, it } from "vitest";
import { createRumo } from "../../src/index.js";
import { keyedDigest } from "../../src/model/digest.js";
import { chainBreaks, chainName, EMPTY_HEAD, hashEvent } from "../../src/store/chain.js";
import { packEvents, unpackEvents } from "../../src/store/packing/events.js";
import { packValues, unpackValues } from "../../src/store/packing/values.js";
import { describeStores, open } from "./databases.js";

const LEASE = { tenant: "acme", runId: "r1", epoch: 2 };
const SEEDED = { seed: 1, numRuns: 300 };

const awkward = fc.constantFrom("\t", "\n", "^0", "{", '"', "\ud800", "\0", "a".repeat(32), "ana maria", 1798776480017);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: "small" },
    fc.oneof(awkward, fc.string({ unit: "binary" }), fc.double(), fc.constantFrom(null, true, undefined, new Date(0))),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(fc.oneof(fc.constantFrom("facts", "pin", "user", "7"), fc.string()), tie("value"), { maxKeys: 4 }),
  ),
}));
const event = fc.record({
  type: fc.constantFrom("PLAN_STEP_STARTED", "PLAN_COMPLETED", "CANCEL_REQUESTED"),
  facts: value,
  policies: value,
  write: fc.oneof(value, fc.constant(Array.from({ length: 500 }, (_, n) => n))),
});

function packed(events, after = EMPTY_HEAD) {
  const { rows, forms, head } = packEvents(LEASE, after, events);
  const read = rows.map((row, sequence) => ({ ...row, sequence, tenant: "acme", epoch: 2 }));
  return { rows: read, forms: new Map(forms), head };
}

it("gives back each event's JSON, with the hash that it would have had in a row of its own", () => {
  fc.assert(
    fc.property(fc.array(event, { maxLength: 8 }), fc.constantFrom(0, 97), (events, position) => {
      const { rows, forms } = packed(events, { position, hash: "before" });
      let hash = "before";
      const expected = events.map((each, index) => {
        hash = hashEvent(chainName(LEASE), position + index + 1, 2, hash, JSON.stringify(each));
        return { position: position + index + 1, hash, body: JSON.stringify(each) };
      });
      expect(unpackEvents(LEASE, rows, forms, "before")).toMatchObject(expected);
    }),
    SEEDED,
  );
});

it("breaks the chain wherever a packed row loses a character", () => {
  const started = { type: "PLAN_STEP_STARTED", at: 1798776480017, stepId: "s1", facts: [["id", "a".repeat(32)]] };
  const { rows, forms, head } = packed([started, { ...started, stepId: "s2" }, { ...started, attempt: 2 }]);
  const [row] = rows;
  const breaksOf = (body) => chainBreaks(LEASE, unpackEvents(LEASE, [{ ...row, body }], forms), head);
  expect([rows.length, breaksOf(row.body)]).toEqual([1, []]);
  for (let at = 0; at < row.body.length; at++) {
    const body = row.body.slice(0, at) + row.body.slice(at + 1);
    // `^` alone still stands for the first part.
    if (row.body.slice(at - 1, at + 1) !== "^0") expect(breaksOf(body), body).not.toEqual([]);
  }
});

it("gives back each value under its digest", () => {
  const text = fc.oneof(awkward.map(String), fc.string({ maxLength: 700, size: "max" }));
  fc.assert(
    fc.property(fc.uniqueArray(text), (texts) => {
      const values = texts.map((each) => [keyedDigest("secret", each), each]);
      const { body, rest } = packValues("secret", values);
      const unpacked = unpackValues(body);
      expect([unpacked.secret, new Map([...unpacked.values, ...rest])]).toEqual(["secret", new Map(values)]);
    }),
    SEEDED,
  );
});

describeStores("a packed journal", (newDatabase) => {
  it("keeps a call in four rows, and its user out of the forms that calls share", async () => {
    const db = await newDatabase();
    const rumo = await createRumo({ db, catalog: { policies: [{ text: "permit (principal, action, resource);" }] } });
    const pay = rumo.governFunction("pay", () => "paid");
    const { tables } = await open(db);
    const rowsOf = (table) => tables.select(`SELECT body FROM ${table}`);
    await pay({ sum: 1 }, { user: "Zelda", roles: ["Quentin"] });
    const forms = await rowsOf("event_forms");
    await pay({ sum: 2 }, { user: "Yolanda", roles: ["clerk"] });

    expect([(await rowsOf("events")).length, (await rowsOf("run_values")).length]).toEqual([4, 4]);
    expect(await rowsOf("event_forms")).toEqual(forms);
    expect(JSON.stringify(forms)).not.toMatch(/Zelda|Quentin/);
    const [{ runId }] = (await rumo.runs()).runs;
    const { events } = await rumo.events(runId);
    const store = await open(db);
    for (let after = 0; after <= events.length; after++) {
      const later = await store.events({ tenant: "default", runId }, after);
      expect(later.map(({ hash }) => hash)).toEqual(events.slice(after).map(({ hash }) => hash));
    }
    await rumo.close();
  });
});
