import { afterEach, describe, expect, it, vi } from "vitest";
import * as answers from "../../../src/calls/tool-answer.js";
import * as engineGrants from "../../../src/engines/grants.js";
import * as grantModel from "../../../src/model/grant.js";
import * as confirming from "../../../src/runtime/actions/confirm.js";
import * as carrying from "../../../src/runtime/amendment/carry.js";
import * as fields from "../../../src/runtime/amendment/fields.js";
import * as giving from "../../../src/runtime/grants/give.js";
import * as terms from "../../../src/runtime/grants/terms.js";
import * as using from "../../../src/runtime/grants/use.js";
import type { Invariant } from "../violation.js";
import { simulateApprovers } from "./simulate.js";

/** Many times what it takes to catch any of these. */
const SEEDS = 600;

/** `symptom` tells the planted bug from others that the same invariant would catch. */
async function expectCaught(invariant: Invariant, symptom: RegExp): Promise<void> {
  for (let seed = 0; seed < SEEDS; seed++) {
    const { violation } = await simulateApprovers(seed);
    if (violation?.invariant === invariant && symptom.test(violation.message)) {
      vi.restoreAllMocks();
      expect(await simulateApprovers(seed), "the same seed without the bug").toEqual({});
      return;
    }
    vi.clearAllMocks();
  }
  expect.fail(`No seed broke "${invariant}" with ${symptom}.`);
}

afterEach(() => vi.restoreAllMocks());

describe("the simulator catches grants that", { timeout: 900_000 }, () => {
  const { lapsesAmong } = using;
  const overlooking = (why: string) =>
    vi
      .spyOn(using, "lapsesAmong")
      .mockImplementation((...given) => lapsesAmong(...given).filter((lapse) => lapse.why !== why));

  it("are counted before the commit of an intent, and not in it", async () => {
    overlooking("usedUp");
    await expectCaught("times", /no grant had a use left/);
  });

  it("outlive a revocation in a run that has begun", async () => {
    overlooking("ended");
    await expectCaught("unconfirmed", /was revoked/);
  });

  it("never expire in a run that has begun", async () => {
    vi.spyOn(grantModel, "isInForce").mockImplementation(({ revoked }) => revoked === undefined);
    await expectCaught("unconfirmed", /had expired/);
  });

  it("answer any permit that names no role", async () => {
    const { isWithinTerms } = terms;
    vi.spyOn(terms, "isWithinTerms").mockImplementation((session, write, given) =>
      isWithinTerms(session, write, { ...given, asking: write.decision.asking ?? [] }),
    );
    await expectCaught("unconfirmed", /did not answer that permit/);
  });

  it("hold in every scope", async () => {
    const { granteeOf } = engineGrants;
    vi.spyOn(engineGrants, "granteeOf").mockImplementation((secret, who, _scope, tool) =>
      granteeOf(secret, who, undefined, tool),
    );
    await expectCaught("unconfirmed", /is for another scope/);
  });

  it("outlive a change of the rules", async () => {
    const { isWithinTerms, grantPins } = terms;
    vi.spyOn(terms, "isWithinTerms").mockImplementation((session, write, given) =>
      isWithinTerms(session, write, { ...given, pins: grantPins(session, given.capabilityId) }),
    );
    await expectCaught("unconfirmed", /was given under other rules/);
  });

  it("outlive their giver's role", async () => {
    vi.spyOn(grantModel, "giverStands").mockImplementation((_, roles) => roles !== undefined);
    await expectCaught("unconfirmed", /lost its giver's role/);
  });

  it("can be given on a confirmation that names a role", async () => {
    const { grantAskedFor } = giving;
    vi.spyOn(giving, "grantAskedFor").mockImplementation((session, request, action) =>
      grantAskedFor(session, { ...request, confirmations: [""] }, action),
    );
    await expectCaught("grant", /could not give/);
  });
});

describe("the simulator catches amendments that", { timeout: 900_000 }, () => {
  it("need nobody but their amender", async () => {
    vi.spyOn(carrying, "carryApproval").mockImplementation((session, { event: { by }, approved }) => {
      // A void approval that came back would be voided again, without end.
      if (approved === undefined) return;
      const gate = session.state.openConfirmation?.request.gate ?? 0;
      session.emit("CONFIRMATION_APPROVED", { gate, by, complete: true });
    });
    await expectCaught("unconfirmed", /needs .*(manager|treasury)/);
  });

  it("change a field that is not listed", async () => {
    const { amendableFields } = fields;
    vi.spyOn(fields, "amendableFields").mockImplementation((...given) =>
      amendableFields(...given).flatMap((field) => [field, field.length > 1 ? ["input", "to"] : ["to"]]),
    );
    await expectCaught("amendment", /went to Mallory/);
  });

  it("are taken from anyone", async () => {
    const { approve } = confirming;
    // The machine's own early check. `approve` still makes its own.
    vi.spyOn(confirming, "requireApprover").mockImplementation(() => undefined as never);
    vi.spyOn(confirming, "approve").mockImplementation((session, asked, action) =>
      approve(session, action.amend ? { ...asked, request: { ...asked.request, confirmations: [] } } : asked, action),
    );
    await expectCaught("amendment", /was sent as|may not approve/);
  });

  it("are dropped, and leave a plain approval", async () => {
    const { approve } = confirming;
    vi.spyOn(confirming, "approve").mockImplementation((session, asked, action) =>
      approve(session, asked, { ...action, amend: undefined }),
    );
    await expectCaught("amendment", /was sent as \d+, and not as/);
  });

  it("are kept from the agent", async () => {
    const { answerTo } = answers;
    vi.spyOn(answers, "answerTo").mockImplementation((outcome, advice) =>
      answerTo("run" in outcome ? { ...outcome, run: { ...outcome.run, amendments: undefined } } : outcome, advice),
    );
    await expectCaught("told", /the agent takes/);
  });
});
