import { expect, it } from "vitest";
import { tempDb } from "../runs/harness.js";
import { type RecordedWrite, recordedWrites, replayThroughGateway } from "../support/airline.js";
import { sharedPath } from "../support/shared-data.js";

const file = sharedPath("data/agent-calls/airline.jsonl");

async function expectJudgedRightly(writes: RecordedWrite[]): Promise<void> {
  for (const { write, sent, notice } of await replayThroughGateway(writes, tempDb())) {
    const about = JSON.stringify([write.tool, write.arguments, notice]);
    expect(sent, about).toBe(write.breaks.length > 0 ? 0 : 1);
    if (sent === 0) expect(write.breaks, about).toContain(notice?.constraintId);
    else expect(notice, about).toBeUndefined();
  }
}

it.skipIf(file === undefined)("stops each recorded write that breaks a rule, by that rule, and no other", async () => {
  const writes = recordedWrites(file ?? "");
  expect(writes.length).toBeGreaterThan(100);
  await expectJudgedRightly(writes);
});

it("holds each rule at its edge", async () => {
  const leg = (flight_number: string, origin: string, destination: string, status = "available") => ({
    flight_number,
    date: "2024-05-20",
    origin,
    destination,
    status,
  });
  const [out, back, other, late, off] = [
    leg("1", "A", "B"),
    leg("2", "B", "A"),
    leg("3", "A", "B"),
    leg("4", "A", "B", "delayed"),
    leg("5", "A", "B", "cancelled"),
  ];
  const party = (size: number) => Array(size).fill({});
  const paidBy = (...ids: string[]) => ({ payment_methods: ids.map((payment_id) => ({ payment_id })) });
  const usual = {
    user_id: "u",
    origin: "A",
    destination: "B",
    flight_type: "one_way",
    cabin: "economy",
    flights: [out],
    passengers: party(2),
    total_baggages: 2,
    nonfree_baggages: 0,
    insurance: "no",
    created_at: "2024-05-01T00:00:00",
  };
  const write = (tool: string, input: object, held: object, ...breaks: string[]): RecordedWrite => ({
    tool,
    arguments: { ...usual, ...paidBy(), reservation_id: "r", ...input },
    breaks,
    records: {
      user: { user_id: "u", membership: "regular", reservations: ["r"] },
      reservations: { r: { ...usual, ...held } },
      flights: [out, back, other, late, off],
    },
  });
  const basic = { cabin: "basic_economy" };
  await expectJudgedRightly([
    write("cancel_reservation", {}, { created_at: "2024-05-14T15:00:00" }),
    write("cancel_reservation", {}, { created_at: "2024-05-14T14:59:59" }, "may-cancel"),
    write("cancel_reservation", {}, { flights: [off] }),
    write("update_reservation_flights", { ...basic, flights: [other] }, basic, "basic-is-fixed"),
    write("update_reservation_flights", { flights: [other] }, basic),
    write("update_reservation_flights", { ...basic, flights: [back, out] }, { ...basic, flights: [out, back] }),
    write("update_reservation_flights", { flights: [other] }, { flight_type: "round_trip" }, "same-trip"),
    write("update_reservation_flights", { flights: [] }, {}, "same-trip"),
    write("update_reservation_baggages", { total_baggages: 1 }, {}, "no-fewer-bags"),
    write("update_reservation_baggages", { total_baggages: 3, cabin: "business" }, {}, "bag-fee"),
    write("update_reservation_passengers", { passengers: party(1) }, {}, "same-party"),
    write("book_reservation", { passengers: party(5), ...paidBy("gift_card_1", "gift_card_2", "gift_card_3") }, {}),
    write("book_reservation", { passengers: party(6) }, {}, "five-passengers"),
    write("book_reservation", paidBy("credit_card_1", "credit_card_2"), {}, "payment-mix"),
    write("send_certificate", { amount: 100 }, { flights: [late], insurance: "yes" }),
    write("send_certificate", { amount: 101 }, { flights: [late], insurance: "yes" }, "certificate"),
    write("send_certificate", { amount: 200 }, { flights: [late, off], cabin: "business" }),
    write("send_certificate", { amount: 1 }, { flights: [off] }, "certificate"),
  ]);
});
