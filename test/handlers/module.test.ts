import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { failureOf, resultOf, type Subject, scratchFolder, subject } from "./harness.js";

function moduleAt(path: string, source: string): Subject {
  writeFileSync(path, source);
  return subject({ kind: "module", path, exportName: "run" });
}

describe("a module handler", () => {
  it.each([
    ["h.mjs", "export const run"],
    ["h.cjs", "exports.run"],
  ])("runs the content of %s that each catalog pinned", async (name, start) => {
    const path = join(scratchFolder(), name);
    const first = moduleAt(path, `${start} = ({ n }) => n + 1;`);
    expect(resultOf(await first.call({ n: 1 }))).toBe(2);
    const second = moduleAt(path, `${start} = ({ n }) => n + 100;`);
    expect(resultOf(await second.call({ n: 1 }))).toBe(101);
    expect(resultOf(await first.call({ n: 1 }))).toBe(2);
  });

  it("refuses a file that changed before its first call", async () => {
    const path = join(scratchFolder(), "h.mjs");
    const tested = moduleAt(path, "export const run = () => 1;");
    writeFileSync(path, "export const run = () => 2;");
    expect(failureOf(await tested.call())).toMatchObject({
      delivery: "unsent",
      message: expect.stringContaining("changed"),
    });
  });

  it.each(["throw new Error('boom');", "export const other = 1;", "export const ("])(
    "is unsent for %s",
    async (text) => {
      const outcome = await moduleAt(join(scratchFolder(), "h.mjs"), text).call();
      expect(failureOf(outcome)).toMatchObject({ delivery: "unsent", transient: false });
    },
  );

  it("is not called after a time-out that was reported as unsent", async () => {
    const folder = scratchFolder();
    const tested = moduleAt(
      join(folder, "h.mjs"),
      `import { writeFileSync } from "node:fs";
       await new Promise((resolve) => setTimeout(resolve, 60));
       export const run = ({ file }) => writeFileSync(file, "");`,
    );
    const outcome = await tested.call({ file: join(folder, "late") }, { timeoutMs: 5 });
    expect(failureOf(outcome)).toMatchObject({ class: "TIMEOUT", delivery: "unsent" });
    resultOf(await tested.call({ file: join(folder, "second") }));
    await setTimeout(10);
    expect([existsSync(join(folder, "late")), existsSync(join(folder, "second"))]).toEqual([false, true]);
  });
});
