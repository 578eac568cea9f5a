import { expect, it } from "vitest";
import { check } from "../../src/index.js";
import { runCli } from "../support/cli.js";
import { project } from "./fixtures.js";

const API = `capabilities:
  - { id: first, provides: [ready], effect: irreversible }
  - { id: wanted, requires: [ready], provides: [done], effect: irreversible, compensation: undo }
  - { id: undo, effect: irreversible }
  - { id: standIn, fallbackFor: wanted, effect: irreversible }
  - { id: idle, provides: [other], effect: irreversible }
`;
const REACHED = ["first", "wanted", "undo", "standIn"];
const GOAL = "goals: [{ id: go, achieve: [done] }]\n";

function including(own: string, api = API) {
  return project({ "rumo.yaml": `include: api.yaml\n${own}`, "api.yaml": api });
}

async function warnedOf(own: string, api = API) {
  const { diagnostics } = await check(including(own, api));
  return diagnostics.filter(({ code }) => code === "NO_VERIFY").map(({ message }) => message.split('"')[1]);
}

it("warns of what a goal needs, and of its compensations and fallbacks", async () => {
  expect(await warnedOf(GOAL)).toEqual(REACHED);
});

it.each([
  ["there is no goal", ""],
  ["it is mandatory", "goals: [{ id: go, achieve: [done], mandatory: idle }]"],
  ["a goal's condition reads its fact", "goals: [{ id: go, achieve: [{ fact: done, when: facts.other }] }]"],
  ["it provides a list", "goals: [{ id: go, achieve: [done] }, { id: all, each: { in: other, goal: go } }]"],
  ["a guard reads its fact", `${GOAL}constraints: [{ id: c, before: wanted, expression: facts.other }]`],
  ["it is patched", `${GOAL}capabilities: [{ patch: idle, cost: 1 }]`],
  ["it is merged into", `${GOAL}capabilities: [{ merge: idle, cost: 1 }]`],
  ["it has an alias", `${GOAL}capabilities: [{ id: mine, use: idle, as: { other: third } }]`],
  ["a template names it", `${GOAL}templates: [{ id: t, goal: go, steps: [idle] }]`],
  ["a policy names it", `${GOAL}policies: [{ text: 'permit (principal, action == Action::"idle", resource);' }]`],
])("warns of another capability if %s", async (_, own) => {
  expect(await warnedOf(own)).toEqual([...REACHED, "idle"]);
});

it("warns of whatever the main file declares", async () => {
  expect(await warnedOf(`${GOAL}capabilities: [{ id: mine, effect: irreversible }]`)).toEqual([...REACHED, "mine"]);
});

it("still reports the errors of an unused capability", async () => {
  const { valid, diagnostics } = await check(including(GOAL, `${API}  - { id: bad, verify: nothing, effect: write }`));
  expect([valid, diagnostics[0]?.code]).toEqual([false, "UNKNOWN_CAPABILITY"]);
});

it("does not let unused capabilities crowd a real warning out of the list", async () => {
  const many = Array.from({ length: 1100 }, (_, n) => `  - { id: idle${n}, effect: irreversible }\n`);
  expect(await warnedOf(GOAL, API.replace("\n", `\n${many.join("")}`))).toEqual(REACHED);
});

it("counts what it left out, and lists it with --all", async () => {
  const file = including(GOAL);
  const [some, all] = await Promise.all([runCli(["check", "-f", file]), runCli(["check", "-f", file, "--all"])]);
  expect(some.stdout).toMatch(/4 warnings\.\nLeft out: 1 warning about what no goal reaches/);
  expect(all.stdout).toMatch(/"idle".*5 warnings\.\n$/s);
});
