import { afterEach, describe, expect, it, vi } from "vitest";
import { Evidence } from "../../../src/calls/conversation.js";
import * as doubts from "../../../src/calls/doubts.js";
import * as protocol from "../../../src/calls/protocol.js";
import { Series } from "../../../src/calls/series.js";
import type { Invariant } from "../violation.js";
import { simulateCalls } from "./simulate.js";

/** Many times what it takes to catch any of these. */
const SEEDS = 1000;

/** `symptom` tells the planted bug from others that the same invariant would catch. */
async function expectCaught(invariant: Invariant, symptom: RegExp): Promise<void> {
  for (let seed = 0; seed < SEEDS; seed++) {
    const { violation } = await simulateCalls(seed);
    if (violation?.invariant === invariant && symptom.test(violation.message)) {
      vi.restoreAllMocks();
      expect(await simulateCalls(seed), "the same seed without the bug").toEqual({});
      return;
    }
    vi.clearAllMocks();
  }
  expect.fail(`No seed broke "${invariant}" with ${symptom}.`);
}

afterEach(() => vi.restoreAllMocks());

describe("the simulator catches a call protocol that", { timeout: 900_000 }, () => {
  it("takes a call with a new id for a new write", async () => {
    const { makeCall } = protocol;
    vi.spyOn(protocol, "makeCall").mockImplementation((context, call) =>
      makeCall(context, { ...call, input: [call.input, call.conversation?.callId ?? null] }),
    );
    await expectCaught("repeated", /whose ending it had not been shown/);
  });

  it("gives a joiner the bare result", async () => {
    const { makeCall } = protocol;
    vi.spyOn(protocol, "makeCall").mockImplementation(async (context, call) => ({
      ...(await makeCall(context, call)),
      isRepeat: false,
    }));
    await expectCaught("lost", /a bare result, and wrote nothing/);
  });

  it("ignores the doubts in the store", async () => {
    vi.spyOn(doubts, "clearOfDoubts").mockResolvedValue({ lane: "unwatched" });
    await expectCaught("doubt", /was in doubt/);
  });

  it("takes an earlier, equal result for the latest", async () => {
    const { receiptFor } = Series.prototype;
    vi.spyOn(Series.prototype, "receiptFor").mockImplementation(async function (this: Series, run, ordinal) {
      const receipt = await receiptFor.call(this, run, ordinal);
      return receipt && { mark: receipt.mark, count: 1 };
    });
    await expectCaught("repeated", /whose ending it had not been shown/);
  });

  it("knows an ending only by a notice", async () => {
    const { showsEnding } = Evidence.prototype;
    vi.spyOn(Evidence.prototype, "showsEnding").mockImplementation(function (this: Evidence, runId) {
      return showsEnding.call(this, runId, undefined);
    });
    await expectCaught("lost", /its messages hold that ending/);
  });
});
