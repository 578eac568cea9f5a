import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { check } from "../../src/index.js";
import { runCli, tempProject } from "../support/cli.js";
import { examplePath } from "./support.js";

const EXAMPLES = ["retail", "transfer", "offboarding", "bulk-release"];

it.each(EXAMPLES)("%s has no warning and no custom code", async (example) => {
  expect((await check(examplePath(example))).diagnostics).toEqual([]);
  expect(readFileSync(examplePath(example), "utf8")).not.toMatch(/\b(module|command):/);
});

it.each(EXAMPLES)("the first run in the README of %s reaches its confirmation", async (example) => {
  const service = spawn(process.execPath, [examplePath(example, "service.mjs"), "0", "10"]);
  onTestFinished(() => void service.kill());
  const [printed] = await once(service.stdout, "data");
  const env = Object.fromEntries([...String(printed).matchAll(/(\w+)=(\S+)/g)].map((match) => match.slice(1)));

  const readme = readFileSync(examplePath(example, "README.md"), "utf8").replaceAll("\\\n", "");
  const words = /^npx rumo (run .*)$/m.exec(readme)?.[1]?.match(/(?:"[^"]*"|\S)+/g) ?? [];
  const args = [...words.map((word) => word.replaceAll('"', "")), "--db", `${tempProject()}/rumo.db`];
  const result = await runCli(args, { cwd: examplePath(example, ""), env });
  expect(result.stdout).toContain("AWAITING_CONFIRMATION");
});
