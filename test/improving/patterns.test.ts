import { describe, expect, it } from "vitest";
import type { StoredEvent } from "../../src/learning/events/event.js";
import { findPatterns } from "../../src/learning/patterns/find.js";
import { thresholdsOf } from "../../src/learning/suggestions/thresholds.js";
import { recordOf } from "../../src/learning/tasks/record.js";
import { open } from "../runs/harness.js";
import {
  analysed,
  asks,
  does,
  eventsOf,
  fails,
  looksUp,
  means,
  noise,
  REVIEWER,
  type Step,
  type SyntheticTask,
  says,
  seeded,
  times,
} from "./corpus.js";

const VALIDITY = "workPermit.updateValidity";
const WORKFLOW = ["workPermit.open", "components.open", "component.search", "component.add", "workPermit.save"];
const synonym = (): Step[] => [says("Prazo da permissão"), asks("O que deseja?"), means(VALIDITY), does(VALIDITY)];

const PLANTED: Record<string, (index: number) => Step[]> = {
  [`synonym prazo da permissao: ${VALIDITY}`]: synonym,
  "reference essa permissao": (index) => [
    says(`Renove essa permissão por ${index} dias`, { interface: "workPermit", selection: `WP-${index}` }),
    asks("Qual permissão?"),
    { eventType: "CLARIFICATION_RESOLVED", payload: { target: `WP-${index}` } },
  ],
  "repeated-error risk.assessment.update: BUSINESS_RULE": () => [fails("risk.assessment.update", "BUSINESS_RULE")],
  [`frequent-sequence ${WORKFLOW.join(" → ")}`]: () => WORKFLOW.map(does),
  "knowledge-gap workPermit.validity": () => [
    says("O que significa esse campo?"),
    looksUp(0.2, { semanticId: "workPermit.validity" }),
  ],
  "poor-documentation employee.transfer": (index) => [
    says(`Como transfiro para ${"x".repeat(index + 1)}?`),
    looksUp(0.9),
    does("employee.transfer"),
  ],
  "ui-gap onde altero a validade": () => [
    says("Onde altero a validade?", { interface: "workPermit" }),
    { eventType: "INTENT_AMBIGUOUS" },
  ],
  "avoidable-model-call sim: (confirmation)": () => [says("Sim"), means("confirm", "llm")],
  "cacheable-question o que e pgr": () => [says("O que é PGR?"), looksUp(0.9)],
};

/** Without a store, for many corpora in little time. */
async function patternsIn(tasks: readonly SyntheticTask[]): Promise<string[]> {
  const read = tasks.map(({ user, steps }, task) => {
    const events = steps.map(
      ({ eventType, payload = {}, ...step }, at) =>
        ({ ...step, type: eventType, payload, at, taskId: `t${task}`, userId: user }) as StoredEvent,
    );
    return { events, record: recordOf("default", events, 0) };
  });
  return (await findPatterns(read, thresholdsOf())).map(
    ({ detector, pattern }) => `${detector.name} ${pattern.subject} ${pattern.sign}`,
  );
}

describe("on a synthetic corpus", () => {
  it("suggests every planted pattern, and nothing else", async () => {
    const planted = Object.entries(PLANTED).flatMap(([name, steps]) =>
      times(name.startsWith("cache") ? 80 : 30, 6, steps),
    );
    const suggestions = await analysed(await open(undefined), [...noise(seeded(1), 1500), ...planted]);
    expect(suggestions.map(({ pattern, summary }) => `${pattern} ${summary}`).sort()).toEqual(
      Object.keys(PLANTED).sort(),
    );
    expect(suggestions.find(({ category }) => category === "REFERENCE")).toMatchObject({
      evidenceCount: 30,
      userCount: 6,
      status: "PROPOSED",
      affectedResources: ["workPermit"],
      description: expect.stringContaining("selected entity"),
    });
  }, 30_000);

  it.each([0.03, 0.1, 0.2])(
    "suggests nothing from noise at a rate of %s",
    async (rate) => {
      for (let seed = 0; seed < 4; seed++) expect(await patternsIn(noise(seeded(seed), 2000, rate))).toEqual([]);
    },
    30_000,
  );

  it.each(Object.entries(PLANTED))("takes no campaign for %s", async (_, steps) => {
    const campaign = times(300, 1, steps);
    const bystanders = ["a", "b"].map((user) => ({ user, steps: steps(0) }));
    expect(await patternsIn([...campaign, ...bystanders])).toEqual([]);
  });

  it("lets no campaign lift what is only noise", async () => {
    const campaign = times(300, 1, () => [
      says("abra o risco"),
      asks("Qual deles?"),
      means("risk.delete"),
      fails("risco.get", "TIMEOUT"),
    ]);
    expect(await patternsIn([...noise(seeded(5), 3000), ...campaign])).toEqual([]);
  });

  it("counts a task once, however often its events are sent again", async () => {
    const rumo = await open(undefined);
    const events = eventsOf(times(19, 5, synonym));
    for (let copy = 0; copy < 5; copy++)
      await rumo.learn.send(events.map((event) => ({ ...event, eventId: event.eventId + "r".repeat(copy) })));
    expect((await rumo.learn.analyze()).suggestions).toEqual([]);
    expect(await analysed(rumo, times(1, 1, synonym))).toMatchObject([{ evidenceCount: 20, strength: "POSSIBLE" }]);
  });
});

describe("from another agent's plain events", () => {
  const clarified = (payload: unknown, more = {}): Step => ({ eventType: "CLARIFICATION_REQUESTED", payload, ...more });
  it.each<[string, string, (index: number) => Step[]]>([
    [
      "a clarification",
      "INTENT",
      (index) => [
        { eventType: "MESSAGE_RECEIVED", payload: { input: { content: `mude para ${index}` } } },
        clarified({}),
      ],
    ],
    ["only the question", "INTENT", () => [clarified({ question: "Qual permissão?" })]],
    ["only the intent", "INTENT", () => [clarified(null, { intentId: VALIDITY })]],
    ["nothing but the type", "INTENT", () => [clarified(undefined)]],
    [
      "a correction",
      "INTENT",
      () => [
        { eventType: "MESSAGE_RECEIVED", payload: "mude o prazo" },
        { eventType: "USER_CORRECTION", capabilityId: VALIDITY },
      ],
    ],
    ["a reference", "REFERENCE", () => [{ eventType: "REFERENCE_AMBIGUOUS", payload: { expression: "o de cima" } }]],
    [
      "an error",
      "ERROR",
      () => [{ eventType: "EXECUTION_FAILED", capabilityId: VALIDITY, payload: { error: { code: "E42" } } }],
    ],
    ["a pair of calls", "CAPABILITY", () => ["a.search", "a.open"].map(does)],
    [
      "an empty search",
      "KNOWLEDGE",
      () => [{ eventType: "KNOWLEDGE_RETRIEVED", payload: { query: "ltcat", results: [] } }],
    ],
    ["a failed command", "UI", () => [{ eventType: "UI_COMMAND_FAILED", payload: { element: "save" } }]],
    [
      "a model call",
      "PERFORMANCE",
      () => [says("abrir"), { eventType: "INTENT_RESOLVED", intentId: "open", payload: { resolver: "LLM" } }],
    ],
  ])("makes one suggestion of %s", async (_, category, steps) => {
    expect(await analysed(await open(undefined), times(25, 5, steps))).toMatchObject([{ category, evidenceCount: 25 }]);
  });

  it("finds a term inside requests that are all worded differently", async () => {
    const tasks = times(30, 5, (index) => [
      says(`${"a".repeat(index + 1)} prazo ${"b".repeat(index + 1)}`),
      asks("?"),
      means(VALIDITY),
    ]);
    expect(await patternsIn([...noise(seeded(2), 500), ...tasks])).toEqual([`term prazo ${VALIDITY}`]);
  });
});

describe("thresholds", () => {
  it("need 20 tasks from 3 users, unless a category is set otherwise", async () => {
    const rumo = await open(undefined);
    const failing = () => [fails("a.b", "CONFLICT")];
    expect(await analysed(rumo, times(40, 2, failing), "two")).toEqual([]);
    expect(await analysed(rumo, times(20, 3, failing), "three")).toHaveLength(1);
    expect(await analysed(rumo, [...times(12, 4, failing), ...times(12, 4, synonym)])).toEqual([]);
    await expect(rumo.learn.thresholds({ category: "ERROR", minTasks: 10 })).rejects.toMatchObject({
      code: "ROLE_REQUIRED",
    });
    await expect(rumo.learn.thresholds({ ...REVIEWER, category: "ERROR", minUsers: 1 })).rejects.toMatchObject({
      kind: "invalid",
    });
    await rumo.learn.thresholds({ ...REVIEWER, category: "ERROR", minTasks: 10, candidateTasks: 11 });
    expect((await rumo.learn.analyze()).suggestions).toMatchObject([{ category: "ERROR", strength: "CANDIDATE" }]);
  });
});
