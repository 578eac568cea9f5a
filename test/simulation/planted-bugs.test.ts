import { afterEach, describe, expect, it, vi } from "vitest";
import * as clearance from "../../src/runtime/clearance.js";
import * as approvers from "../../src/runtime/confirmation/approvers.js";
import * as meaning from "../../src/runtime/confirmation/meaning.js";
import * as compensate from "../../src/runtime/repair/compensate.js";
import * as refresh from "../../src/runtime/repair/refresh.js";
import * as fail from "../../src/runtime/steps/fail.js";
import * as launch from "../../src/runtime/steps/launch.js";
import * as counting from "../../src/runtime/totals/counting.js";
import { Recall } from "../../src/runtime/totals/recall.js";
import { simulate } from "./simulate.js";
import type { Invariant } from "./violation.js";
import type { Blueprint } from "./world/blueprint.js";
import { Rulebook } from "./world/rulebook.js";

/** The seeds that the suite runs, on which the real machine breaks no invariant. */
const SEEDS = 2000;

const hasTotal = ({ total }: Blueprint): boolean => total !== undefined;

/** `suits` saves time. */
async function isCaughtBy(invariant: Invariant, suits = (_: Blueprint) => true): Promise<boolean> {
  for (let seed = 0; seed < SEEDS; seed++) {
    if (!suits(Rulebook.forSeed(seed).blueprint)) continue;
    if ((await simulate(seed)).violation?.invariant === invariant) return true;
    vi.clearAllMocks();
  }
  return false;
}

afterEach(() => vi.restoreAllMocks());

describe("the simulator catches a machine that", () => {
  it("takes a time-out for a refusal", async () => {
    const { failStep } = fail;
    vi.spyOn(fail, "failStep").mockImplementation((session, step, failure, circumstances) => {
      const delivery = failure.class === "TIMEOUT" ? "refused" : failure.delivery;
      failStep(session, step, { ...failure, delivery }, circumstances);
    });
    expect(await isCaughtBy("repeated")).toBe(true);
    expect(await isCaughtBy("lost")).toBe(true);
  });

  it("forgets a write's idempotency key", async () => {
    const real = launch.launch;
    vi.spyOn(launch, "launch").mockImplementation((session, what) => {
      for (const { step } of what.members) step.edit().idempotencyKey = `key ${step.id} ${step.calls}`;
      real(session, what);
    });
    expect(await isCaughtBy("repeated")).toBe(true);
  });

  it("lets one person answer for two roles", async () => {
    vi.spyOn(approvers, "rolesMet").mockImplementation(
      (roles, people) => roles.filter((role) => people.some((person) => person.roles.includes(role))).length,
    );
    expect(await isCaughtBy("unconfirmed")).toBe(true);
  });

  it("trusts what it read before a wait", async () => {
    vi.spyOn(refresh, "refreshStaleReads").mockReturnValue(false);
    expect(await isCaughtBy("guard")).toBe(true);
  });

  it("keeps an approval whatever it reads again", async () => {
    vi.spyOn(meaning, "meansTheSame").mockReturnValue(true);
    expect(await isCaughtBy("unconfirmed")).toBe(true);
  });

  it("compensates first things first", async () => {
    const { compensateNext } = compensate;
    vi.spyOn(compensate, "compensateNext").mockImplementation((session, track) => {
      track.applied.reverse();
      const planned = compensateNext(session, track);
      track.applied.reverse();
      return planned;
    });
    const undoesSeveral = ({ onFailure, writes, total }: Blueprint): boolean =>
      onFailure === "compensate" && !total && writes.filter(({ kind }) => kind === "undo").length > 1;
    expect(await isCaughtBy("compensation", undoesSeveral)).toBe(true);
  });

  it("stores an intent without its clearance", async () => {
    vi.spyOn(clearance, "clearanceOf").mockReturnValue(undefined);
    expect(await isCaughtBy("cap", hasTotal)).toBe(true);
    expect(await isCaughtBy("pause")).toBe(true);
    expect(await isCaughtBy("unconfirmed", ({ total }) => total?.askAbove !== undefined)).toBe(true);
  });

  it("takes a write in doubt off its total", async () => {
    const { countedFrom } = counting;
    vi.spyOn(counting, "countedFrom").mockImplementation((step) => (step.doubt ? undefined : countedFrom(step)));
    expect(await isCaughtBy("figure", hasTotal)).toBe(true);
  });

  it("counts its own writes twice", async () => {
    const { add } = Recall.prototype;
    vi.spyOn(Recall.prototype, "isFirm").mockReturnValue(true);
    vi.spyOn(Recall.prototype, "add").mockImplementation(function (this: Recall, claims = []) {
      add.call(this, [...claims, ...claims]);
    });
    expect(await isCaughtBy("room", hasTotal)).toBe(true);
  });
});
