import { describe, expect, test } from "vitest";
import { isStatedIn } from "../../src/ask/stated.js";
import { QuestionError, type Rumo } from "../../src/index.js";
import { open } from "../runs/harness.js";
import { CLERK, codesOf, openShop } from "./support.js";

const goal = (id: string, inputs: string[], ...triggers: string[]): object => ({
  id,
  inputs,
  triggers,
  achieve: ["done"],
});
const withGoals = (...goals: object[]): Promise<Rumo> =>
  open(
    {
      capabilities: [{ id: "do", provides: ["done"], run: { expr: "1" } }],
      facts: [{ id: "n", schema: { type: "integer" } }],
      goals,
    },
    { env: {} },
  );
const office = (): Promise<Rumo> =>
  withGoals(
    goal("open", ["id"], "abra a permissão {id}"),
    goal("openAll", [], "abra a permissão geral"),
    goal("move", ["from", "to"], "move {from} to {to}"),
    goal("pay", ["n", "to"], "pay {n} now!"),
    goal("close", ["id"], "close {id}"),
    goal("shut", ["id"], "{id} is over"),
  );

describe("triggers", () => {
  test.each([
    ["  ABRA  a Permissao São-João 7. ", "open", { id: "São-João 7" }],
    ["abra a permissa\u0303o Zoe\u0308", "open", { id: "Zoe\u0308" }],
    ["abra a permissão 😀ßİ", "open", { id: "😀ßİ" }],
    ["Abra a permissão GERAL", "openAll", {}],
    ['move "Road to Rio" to Évora', "move", { from: "Road to Rio", to: "Évora" }],
  ])("resolves %j", async (words, goalId, input) => {
    const planned = await (await office()).planAsk(words);
    expect(planned.interpretation).toMatchObject({ by: "trigger", goal: goalId });
    expect(planned.interpretation?.input).toEqual(input);
    expect(planned.status).toBe("PLANNED");
  });

  test("a value takes its fact's type, and `input` supplies the rest", async () => {
    const planned = await (await office()).planAsk("pay 12 now", { input: { to: "bia" } });
    expect(planned.interpretation?.input).toEqual({ n: 12 });
  });

  test.each([
    ["close it is over", {}, { goals: ["close", "shut"] }],
    ["move a to b to c", {}, { missing: ["from", "to"] }],
    ["abra a permissão", {}, { missing: ["id"] }],
    ["pay 12 now", {}, { missing: ["to"] }],
    ["pay lots now", { to: "bia" }, { missing: ["n"] }],
    ["close A", { id: "B" }, { missing: ["id"] }],
  ])("asks back on %j, and starts nothing", async (words, input, question) => {
    const rumo = await office();
    const error = await rumo.ask(words, { input }).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(QuestionError);
    expect(error).toMatchObject(question);
    expect((await rumo.runs()).runs).toEqual([]);
  });

  test("with no match and no model, the error says what to set", async () => {
    await expect((await office()).ask("sing")).rejects.toMatchObject({
      code: "NO_MODEL",
      message: expect.stringContaining("RUMO_MODEL_URL"),
    });
  });

  test("a request that would make a regular expression explode is simply no match", async () => {
    const slots = Array.from({ length: 20 }, (_, index) => `s${index}`);
    const rumo = await withGoals(
      goal("g", slots, `${slots.map((slot) => `{${slot}}`).join(" a ")} b {n}`.replace("{n}", "c")),
    );
    expect(await codesOf(rumo.ask("a ".repeat(3900)))).toEqual(["NO_MODEL"]);
    expect(await codesOf(rumo.ask("a".repeat(8001)))).toEqual(["INVALID_OPTION"]);
  });

  test.each(["open {other}", "{id}", "open {id", "open {id}{n}", "{id} or {id}"])(
    "the catalog refuses %j",
    async (phrase) => {
      expect(await codesOf(withGoals(goal("g", ["id", "n"], phrase)))).toEqual(["INVALID_TRIGGER"]);
    },
  );

  test("a run by trigger is the goal's own, with no model call", async () => {
    const { rumo, model, writes } = await openShop([]);
    const run = await rumo.ask("Reembolse o pedido O-1", CLERK);
    expect(run).toMatchObject({ status: "COMPLETED", goalId: "refund" });
    expect(run.usage).toBeUndefined();
    expect(model.requests).toEqual([]);
    expect(writes()).toHaveLength(1);
  });
});

test.each<[unknown, boolean]>([
  ["WP-1001", true],
  ["ana@shop.test", true],
  [10.5, true],
  [["WP-1001", 10.5], true],
  ["WP-100", false],
  ["wp-1001", false],
  [1001, false],
  [10, false],
  [7, false],
  ["shop.test", false],
  ["", false],
  [true, false],
  [{ id: "WP-1001" }, false],
])("%j is in the user's words: %j", (value, expected) => {
  expect(isStatedIn("Pay 10.5 and -7 for WP-1001, true, and tell ana@shop.test.", value)).toBe(expected);
});
