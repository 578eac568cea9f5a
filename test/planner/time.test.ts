import { describe, expect, it } from "vitest";
import { type Availability, WEEKDAYS } from "../../src/model/availability.js";
import { nextOpening } from "../../src/planner/time/availability.js";
import { chosen, NOON, plannerFor, selected } from "./support.js";

const HOUR = 3_600_000;
const hours = (
  timeZone: string,
  from: string,
  to: string,
  days: readonly (typeof WEEKDAYS)[number][] = WEEKDAYS,
): Availability => ({
  hours: { timeZone, days, from, to },
});
const office = hours("America/New_York", "09:00", "17:00", WEEKDAYS.slice(0, 5));

describe("nextOpening", () => {
  it.each([
    ["while open", office, "2030-03-08T15:00Z", "2030-03-08T15:00Z"],
    ["over the weekend when clocks go forward", office, "2030-03-08T22:00Z", "2030-03-11T13:00Z"],
    ["over the weekend when clocks go back", office, "2030-11-01T21:00Z", "2030-11-04T14:00Z"],
    [
      "at a time that is skipped",
      hours("America/New_York", "02:30", "04:00"),
      "2030-03-10T05:00Z",
      "2030-03-10T07:00Z",
    ],
    [
      "in a night that began the day before",
      hours("America/Sao_Paulo", "22:00", "06:00", ["fri"]),
      "2030-01-05T08:00Z",
      "2030-01-05T08:00Z",
    ],
    [
      "ahead of UTC's date",
      hours("Pacific/Kiritimati", "00:00", "24:00", ["tue"]),
      "2030-01-07T09:00Z",
      "2030-01-07T10:00Z",
    ],
  ])("%s", (_, availability, from, expected) => {
    expect(nextOpening(availability, Date.parse(from))).toBe(Date.parse(expected));
  });

  it("keeps within the validity", () => {
    expect([5, 15, 21].map((from) => nextOpening({ validFrom: 10, validUntil: 20 }, from))).toEqual([
      10,
      15,
      undefined,
    ]);
  });
});

describe("planning in time", () => {
  const desk = { id: "desk", provides: ["x"], available: office };

  it("waits for business hours, or takes another way, as the time of day decides", async () => {
    const goals = [{ id: "main", achieve: ["x"] }];
    expect(selected((await plannerFor({ capabilities: [desk], goals })).plan()).steps[0]?.startMs).toBe(2 * HOUR);
    const { plan } = await plannerFor({ capabilities: [desk, { id: "web", provides: ["x"], latencyMs: 5000 }], goals });
    expect([plan(), plan({ now: NOON + 3 * HOUR })].map(chosen)).toEqual([["web"], ["desk"]]);
  });

  it("has no plan once the goal's validity has ended", async () => {
    const goals = [{ id: "main", achieve: ["x"], available: { validUntil: "2030-01-07" } }];
    const { plan } = await plannerFor({ capabilities: [{ id: "a", provides: ["x"] }], goals });
    expect([plan(), plan({ now: NOON + 12 * HOUR })].map(({ status }) => status)).toEqual(["PLANNED", "NO_PLAN"]);
  });

  it("shows the wait for a person apart, and warns when it would pass the deadline", async () => {
    const { plan } = await plannerFor({
      capabilities: [{ id: "w", provides: ["x"], effect: "write" }],
      goals: [{ id: "main", achieve: ["x"], deadlineMs: 1000 }],
    });
    expect(selected(plan()).estimate).toMatchObject({ latencyMs: 100, humanWaitMs: 900_000 });
    expect(plan().warnings).toContainEqual(expect.stringContaining("would miss the deadline"));
  });
});
