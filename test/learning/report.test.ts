import { describe, expect, it, onTestFinished, vi } from "vitest";
import { feedbackIn } from "../../src/learning/tasks/feedback.js";
import { open } from "../runs/harness.js";
import { describeStores } from "../store/databases.js";
import { DAY, failed, ok, type Step, said, T0, task } from "./memory-support.js";

const CORPUS = [
  task("clean", [said("abra a PT", { page: "permits" }), ok("permit.open", 100)]),
  task("clarified", [
    said("mude a validade", { page: "permits" }),
    "CLARIFICATION_REQUESTED",
    said("a PT-1", { resolution: "llm" }),
    "CLARIFICATION_RESOLVED",
    ["CONFIRMATION_REQUESTED", { capabilityId: "permit.update" }],
    "CONFIRMATION_ACCEPTED",
    ok("permit.update", 300),
    "UNDO_REQUESTED",
  ]),
  task("corrected", [
    said("abra esse"),
    ["REFERENCE_RESOLVED", { payload: { reference: "esse", target: "E-1" } }],
    ok("employee.open", 50),
    ["USER_CORRECTION", { payload: { text: "Você fez errado", target: "E-2" } }],
  ]),
  task("retried", [failed("permit.open", { status: 504 }), "USER_RETRY", ok("permit.open", 200)], {}, T0 + DAY),
  task("asked", [said("o que é PGR?"), ["KNOWLEDGE_RETRIEVED", { payload: { found: false } }]], {}, T0 + 7 * DAY),
].flat();

describeStores("a report", (newDatabase) => {
  it("gives every rate, by tenant, domain, capability and interface", async () => {
    const rumo = await open(undefined, { db: await newDatabase() });
    await rumo.learn.send(CORPUS);
    await rumo.learn.send(task("clean", [failed("secret.thing")]), { tenant: "other" });
    const report = await rumo.learn.report();
    expect(report).toMatchObject({ tasks: 5, events: 19, turns: 5, knowledgeGaps: 1 });
    expect(report.rates).toEqual({
      completion: 0.8,
      firstPass: 0.2,
      clarification: 0.2,
      correction: 0.2,
      retry: 0.2,
      confusion: 0,
      wrongReference: 1,
      deterministicResolution: 0.6,
      retrieval: 0.2,
      llmDependency: 0.2,
      executionFailure: 0.2,
    });
    expect(report.feedback).toEqual({ positive: 0, strongNegative: 1, weakNegative: 1 });
    expect(report.capabilities).toMatchObject([
      {
        id: "permit.open",
        invocations: 3,
        failures: 1,
        p50Ms: 100,
        p95Ms: 200,
        retryRate: 1 / 3,
        mainReason: "TIMEOUT",
      },
      { id: "employee.open", rates: { correction: 1 }, undoRate: 0 },
      { id: "permit.update", confirmationRate: 1, undoRate: 1, cancellationRate: 0 },
    ]);
    expect(report.domains).toMatchObject([
      { id: "permit", tasks: 3, invocations: 4 },
      { id: "employee", tasks: 1 },
    ]);
    expect(report.interfaces).toMatchObject([{ id: "permits", tasks: 2, rates: { clarification: 0.5 } }]);
    expect(await rumo.learn.report({ tenant: "other" })).toMatchObject({ tasks: 1, failures: 1 });
  });

  it("is the same when the events come one by one, backwards, twice, between reports", async () => {
    const [whole, piecemeal] = [await open(undefined), await open(undefined, { db: await newDatabase() })];
    await whole.learn.send(CORPUS);
    for (const [index, event] of CORPUS.toReversed().entries()) {
      expect(await piecemeal.learn.send([event, ...CORPUS.slice(-1), event])).toMatchObject({ imported: 1 });
      expect((await piecemeal.learn.report()).events).toBe(index + 1);
    }
    expect(await piecemeal.learn.report({ every: "day" })).toEqual(await whole.learn.report({ every: "day" }));
    expect(await piecemeal.learn.mine()).toEqual(await whole.learn.mine());
  });

  it("covers a period to the millisecond, and gives series", async () => {
    const rumo = await open(undefined, { db: await newDatabase() });
    await rumo.learn.send(CORPUS);
    const tasksIn = async (period: object) => (await rumo.learn.report(period)).tasks;
    expect([await tasksIn({ since: T0 }), await tasksIn({ since: T0 + 1 })]).toEqual([5, 2]);
    expect([await tasksIn({ until: T0 }), await tasksIn({ since: "2026-03-03", until: "2026-03-04" })]).toEqual([0, 1]);
    expect((await rumo.learn.report({ every: "week" })).series).toMatchObject([
      { start: "2026-03-02T00:00:00.000Z", tasks: 4 },
      { start: "2026-03-09T00:00:00.000Z", tasks: 1 },
    ]);
    expect((await rumo.learn.report({ every: "hour", capability: "permit.open" })).series).toMatchObject([
      { start: "2026-03-02T12:00:00.000Z", failureRate: 0 },
      { start: "2026-03-03T12:00:00.000Z", failureRate: 0.5 },
    ]);
    await expect(rumo.learn.report({ since: "03/04/2026" })).rejects.toMatchObject({ code: "INVALID_OPTION" });
  });
});

describe("a task", () => {
  it.each<[string, Step[]]>([
    ["SUCCESS", [failed("a"), ok("a")]],
    ["SUCCESS", [said("o que é PGR?"), "KNOWLEDGE_RETRIEVED", "RESPONSE_GENERATED"]],
    ["PARTIAL_SUCCESS", [ok("a"), failed("b")]],
    ["FAILED", [said("libere"), "POLICY_DENIED"]],
    ["FAILED", [ok("a"), ["RESPONSE_GENERATED", { outcome: "FAILED" }]]],
    ["CANCELLED", [ok("a"), "CONFIRMATION_REQUESTED", "CONFIRMATION_REJECTED"]],
    ["ABANDONED", [said("mude"), "CLARIFICATION_REQUESTED", "RESPONSE_GENERATED"]],
    ["UNRESOLVED", [said("hã"), "INTENT_AMBIGUOUS"]],
    ["SUCCESS", [["EXECUTION_SUCCEEDED", { capabilityId: "a", payload: { runId: "the sender's own" } }]]],
  ])("ends %s after %j", async (outcome, steps) => {
    const rumo = await open(undefined);
    await rumo.learn.send(task("t", steps));
    expect((await rumo.learn.task("t")).task.finalOutcome).toBe(outcome);
  });

  it("is abandoned only once its question has stood a while, though its day was totalled before", async () => {
    const rumo = await open(undefined);
    await rumo.learn.send(task("t", ["CLARIFICATION_REQUESTED"], {}, Date.now()));
    expect((await rumo.learn.report()).outcomes).toMatchObject({ UNRESOLVED: 1, ABANDONED: 0 });
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 31 * 60_000);
    onTestFinished(() => clock.mockRestore());
    expect((await rumo.learn.report()).outcomes).toMatchObject({ UNRESOLVED: 0, ABANDONED: 1 });
  });

  it("is its correlation before its conversation, and counts a start and its end as one call", async () => {
    const rumo = await open(undefined);
    const steps: Step[] = [["EXECUTION_STARTED", { capabilityId: "a" }], ok("a")];
    await rumo.learn.send(["x", "y"].flatMap((id) => task(id, steps, { correlationId: id, conversationId: "c" })));
    expect(await rumo.learn.report()).toMatchObject({ tasks: 2, capabilities: [{ invocations: 2, p50Ms: 1000 }] });
  });

  it("loses little quality to an undo, and more to a complaint", async () => {
    const rumo = await open(undefined);
    await rumo.learn.send([
      ...task("undo", [ok("a"), said("desfaça"), "UNDO_REQUESTED"]),
      ...task("complaint", [ok("a"), said("você fez errado")]),
    ]);
    const [undo, complaint] = [(await rumo.learn.task("undo")).task, (await rumo.learn.task("complaint")).task];
    expect(undo).toMatchObject({ finalOutcome: "SUCCESS", feedback: [{ kind: "undo", strength: "weak" }] });
    expect(undo.quality.score).toBeCloseTo(0.977, 3);
    expect(complaint.quality.score).toBe(0.875);
  });

  it("has a trace that shows where it went wrong, and why the capability was chosen", async () => {
    const rumo = await open(undefined);
    await rumo.learn.send(CORPUS);
    expect(await rumo.learn.task("corrected")).toMatchObject({
      trace: [{ stage: "message" }, { stage: "references" }, { stage: "execution" }, { stage: "feedback" }],
      firstProblem: { eventType: "USER_CORRECTION" },
      choices: [{ capabilityId: "employee.open", target: "E-1", evidence: ['"esse" = E-1'] }],
    });
    await expect(rumo.learn.task("corrected", { tenant: "other" })).rejects.toMatchObject({ kind: "notFound" });
  });

  it.each([
    [{ errorCode: "business_rule" }, "BUSINESS_RULE"],
    [{ status: 500, message: "Registro não encontrado" }, "RESOURCE_NOT_FOUND"],
    [{ status: 409, error: "stale version" }, "STALE_VERSION"],
    [{ error: { code: "ECONNRESET" } }, "NETWORK"],
    ["403 from the API", "AUTHORIZATION_ERROR"],
    [{ error: "a validade expirou" }, "SYSTEM_ERROR"],
  ])("groups the error %j under %s", async (payload, errorClass) => {
    const rumo = await open(undefined);
    await rumo.learn.send(task("t", [failed("a", payload)]));
    expect((await rumo.learn.report()).errors).toEqual([{ errorClass, count: 1 }]);
  });
});

it.each([
  ["complaint", ["Isso está errado.", "Não era isso.", "nao funcionou", "That's wrong", "it didn’t work"]],
  ["praise", ["Perfeito.", "Funcionou!", "that worked, thanks"]],
  ["confusion", ["Não entendi.", "I don't understand"]],
  ["undo", ["Desfaça", "undo that"]],
  [undefined, ["corrija o CPF errado", "o endereço dele está errado, mude", "funcionou?", "show me the great hall"]],
])("reads feedback as %s", (kind, texts) => {
  expect(texts.map(feedbackIn)).toEqual(texts.map(() => kind));
});
