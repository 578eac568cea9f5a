import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SaxesParser, type SaxesTagPlain } from "saxes";
import { expect, it } from "vitest";
import { runCli, tempProject } from "../support/cli.js";
import { REFUND, SHOP } from "./support.js";

/** Throws unless it is well formed. */
function elementsOf(file: string): SaxesTagPlain[] {
  const elements: SaxesTagPlain[] = [];
  const parser = new SaxesParser();
  parser.on("opentag", (tag) => elements.push(tag));
  parser.write(readFileSync(file, "utf8")).close();
  return elements;
}

it("prints the difference and what was not reached, exits 1, and writes valid XML whatever the text", async () => {
  const text = '<a & "b"> ]]> \u0000\u001b[31m\uffff\ud800 😀';
  const cases = [
    { name: "fine", expect: { status: "COMPLETED" } },
    { name: text, goal: "look", expect: { status: "DENIED", outputs: { order: { status: text } } } },
  ];
  const file = JSON.stringify({ defaults: REFUND, cases }).replaceAll("\uffff", "\\uffff");
  const cwd = tempProject({ "shop/rumo.yaml": SHOP, "shop/cases/a.test.yaml": file });
  const { status, stdout } = await runCli(["test", "shop/cases", "--junit", "out/report.xml"], { cwd });
  expect(status).toBe(1);
  expect(stdout).toMatch(/status +expected +DENIED\n +but got +COMPLETED/);
  expect(stdout).toMatch(/Guards that no case reached\n.*positive/);
  expect(stdout).toMatch(/Policies that no case reached\n.*large, huge/);
  expect(stdout).not.toContain("\u001b");

  const elements = elementsOf(join(cwd, "out/report.xml"));
  expect(elements.map(({ name }) => name)).toEqual(["testsuites", "testsuite", "testcase", "testcase", "failure"]);
  expect(elements[1]?.attributes).toMatchObject({ tests: "2", failures: "1" });
  expect(elements[3]?.attributes.name).toBe('<a & "b"> ]]> \\u0000\\u001b[31m\\uffff\\ud800 😀');
});

it("exits 2 for a bad file, leaves no earlier report standing, and overwrites no test file", async () => {
  const cwd = tempProject({ "rumo.yaml": SHOP, "a.test.yaml": "cases: [{ name: a }]", "report.xml": "<old/>" });
  const [bad, slip] = await Promise.all([
    runCli(["test", "--junit", "report.xml"], { cwd }),
    runCli(["test", "--junit", "a.test.yaml"], { cwd }),
  ]);
  expect(bad).toMatchObject({ status: 2, stderr: expect.stringContaining("a.test.yaml:1") });
  expect(elementsOf(join(cwd, "report.xml")).at(-1)?.name).toBe("error");
  expect(slip.status).toBe(2);
  expect(readFileSync(join(cwd, "a.test.yaml"), "utf8")).toBe("cases: [{ name: a }]");
});

it("runs no module, command or server, and makes no database", async () => {
  const marks = { command: [process.execPath, "marks.mjs"] };
  const files = {
    "marks.mjs":
      'import fs from "node:fs"; fs.writeFileSync(new URL("ran", import.meta.url), ""); export const run = () => 1;',
    "rumo.json": {
      servers: [{ id: "s", ...marks }],
      capabilities: [
        { id: "a", provides: ["a"], effect: "read", run: { module: "./marks.mjs#run" } },
        { id: "b", provides: ["b"], effect: "write", requires: ["a"], run: marks, dryRun: marks },
        { id: "c", provides: ["c"], effect: "write", run: { mcp: { ...marks, tool: "t" } } },
      ],
      goals: [{ id: "all", achieve: ["b", "c"] }],
    },
    "a.test.yaml": `cases:
      - { name: goal, goal: all, results: { a: 1 }, approve: { user: local }, expect: { writes: [b, c] } }
      - { name: call, tool: of_the_server, approve: { user: local }, expect: { status: COMPLETED } }`,
  };
  const cwd = tempProject(files);
  const result = await runCli(["test", "--json"], { cwd });
  expect(result.json()).toMatchObject({ ok: true, passed: 2 });
  expect(readdirSync(cwd).sort()).toEqual(Object.keys(files).sort());
});

it("passes on what init writes", async () => {
  const cwd = tempProject();
  await runCli(["init"], { cwd });
  expect(await runCli(["test"], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("3 cases passed"),
  });
});
