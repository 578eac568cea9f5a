import { existsSync, readdirSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { createRumo } from "../../src/index.js";
import { failuresIn } from "../cases/support.js";
import { examplePath } from "./support.js";

const EXAMPLES = readdirSync(new URL("../../examples", import.meta.url)).filter((name) =>
  existsSync(examplePath(name)),
);

it.each(EXAMPLES)("the cases of %s pass, reach every policy, and make every guard refuse", async (example) => {
  const rumo = await createRumo({ catalog: examplePath(example), env: {} });
  onTestFinished(() => rumo.close());
  const report = await rumo.test();
  expect(failuresIn(report)).toEqual([]);
  expect(report.cases.flatMap(({ warnings }) => warnings)).toEqual([]);
  expect(report).toMatchObject({ unreached: { guards: [], policies: [] }, neverRefused: [] });
});
