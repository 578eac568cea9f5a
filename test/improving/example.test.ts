import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { runCli, tempProject } from "../support/cli.js";

it("goes from the first event to a released trigger, by the commands of the example's README", async () => {
  const cwd = tempProject();
  const example = fileURLToPath(new URL("../../examples/learning", import.meta.url));
  cpSync(example, cwd, { recursive: true, filter: (path) => !path.endsWith(".rumo") });
  writeFileSync(join(cwd, "events.jsonl"), execFileSync(process.execPath, ["synthetic-events.mjs"], { cwd }));

  const printed: Record<string, string> = {};
  for (const [, line = ""] of readFileSync(join(cwd, "README.md"), "utf8").matchAll(/^npx rumo (.*)$/gm)) {
    const words = (line.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replaceAll('"', ""));
    const { status, stdout, stderr } = await runCli(words, { cwd });
    expect(status, `${line}\n${stderr}`).toBe(0);
    printed[words[1] ?? ""] = stdout;
  }
  expect(printed.analyze?.match(/· [A-Z]+ · PROPOSED/g)).toHaveLength(3);
  expect(printed.release).toContain("SHADOW");
  expect(printed["--ask"]).toContain("COMPLETED");
  expect(printed.rollback).toContain("ROLLED_BACK");
}, 60_000);
