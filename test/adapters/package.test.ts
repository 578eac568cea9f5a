import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";
import { expect, it } from "vitest";
import { tempProject } from "../support/cli.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FRAMEWORKS = ["langchain", "@langchain/core", "@langchain/langgraph", "@openai/agents"];

function link(folder: string, name: string, target: string): void {
  mkdirSync(dirname(join(folder, "node_modules", name)), { recursive: true });
  symlinkSync(join(ROOT, target), join(folder, "node_modules", name));
}

/** A user's project, in which `ai` is that package of this checkout. Rumo keeps its own. */
function project(ai: string, files: Record<string, string> = {}): string {
  const folder = tempProject({ "package.json": { type: "module" }, ...files });
  cpSync(join(ROOT, "test/adapters/programs"), folder, { recursive: true });
  const others = ["zod", "@types/node", ...FRAMEWORKS].map((name) => [name, `node_modules/${name}`]);
  for (const [name, target] of [["rumo", "."], ["ai", `node_modules/${ai}`], ...others]) link(folder, name, target);
  return folder;
}

function node(cwd: string, args: string[]): { status: number | null; output: string } {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  return { status, output: stdout + stderr };
}

it.each([
  { ai: "ai", programs: ["function.ts", "ai-sdk.ts", "langchain.ts", "openai-agents.ts"] },
  { ai: "ai7", programs: ["ai-sdk.ts", "ai-sdk-7.ts"] },
])("type-checks strict programs that have $ai: $programs", ({ ai, programs }) => {
  const options = ["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  expect(node(project(ai), [tsc, ...options, ...programs])).toEqual({ status: 0, output: "" });
});

it.each([
  { entry: "rumo", unused: "^(ai$|@ai-sdk|langchain|@langchain|@openai)" },
  { entry: "rumo/langchain", unused: "^(ai$|@ai-sdk|langchain|@langchain/langgraph|@openai)" },
  { entry: "rumo/openai-agents", unused: "^(ai$|@ai-sdk|langchain|@langchain)" },
])("loads no other framework for $entry", ({ entry, unused }) => {
  const folder = project("ai", {
    "hooks.mjs": `export function resolve(name, context, next) {
      if (new RegExp(${JSON.stringify(unused)}).test(name)) throw new Error("loaded " + name);
      return next(name, context);
    }`,
    "main.mjs": `import { register } from "node:module";
      register("./hooks.mjs", import.meta.url);
      await import("${entry}");
      const rumo = await (await import("rumo")).createRumo();
      console.log((await rumo.governFunction("pay", () => 1)({})).rumo);
      await rumo.close();`,
  });
  expect(node(folder, ["main.mjs"])).toEqual({ status: 0, output: "AWAITING_CONFIRMATION\n" });
});

it("loads no package for an import, and only SQLite and Cedar for a first governed call", () => {
  const folder = project("ai", {
    "hooks.mjs": `import { writeSync } from "node:fs";
      export function load(url, context, next) {
        if (url.includes("/node_modules/")) writeSync(1, url + "\\n");
        return next(url, context);
      }`,
    "main.mjs": `import { createRequire, register } from "node:module";
      register("./hooks.mjs", import.meta.url);
      const { createRumo } = await import("rumo");
      if (process.argv[2] === "call") {
        const rumo = await createRumo({ catalog: { policies: [{ text: "permit (principal, action, resource);" }] } });
        await rumo.governFunction("pay", () => 1)({});
        await rumo.close();
      }
      console.log(Object.keys(createRequire(import.meta.url).cache).join("\\n"));`,
  });
  const packagesOf = (...args: string[]): Set<string> => {
    const { status, output } = node(folder, ["main.mjs", ...args]);
    expect(status).toBe(0);
    return new Set(output.match(/(?<=node_modules.)[@\w.-]+/g));
  };
  expect(packagesOf()).toEqual(new Set());
  // Cedar is kept out of the cache of modules.
  expect(packagesOf("call")).toEqual(new Set(["better-sqlite3", "bindings", "file-uri-to-path"]));
});

it("has one copy of each class, whichever entry throws or checks it", () => {
  const folder = project("ai", {
    "main.mjs": `import { createRumo, RumoError } from "rumo";
      import * as langchain from "rumo/langchain";
      import * as agents from "rumo/openai-agents";
      const rumo = await createRumo();
      for (const { govern } of [langchain, agents]) {
        try { govern(rumo, [], { usr: "ana" }); } catch (error) { console.log(error instanceof RumoError); }
      }`,
  });
  expect(node(folder, ["main.mjs"])).toEqual({ status: 0, output: "true\ntrue\n" });
});

it("ships the licence of each package that it bundles", () => {
  const chunks = join(ROOT, "dist/chunks");
  const code = readdirSync(chunks).map((file) => readFileSync(join(chunks, file), "utf8"));
  const bundled = new Set(code.flatMap((text) => text.match(/(?<=^\/\/ \S*node_modules\/)(@[^/]+\/)?[^/]+/gm) ?? []));
  const licensed = readFileSync(join(ROOT, "dist/licenses.md"), "utf8").match(/(?<=^## )\S+(?= \d)/gm);
  expect(licensed).toEqual([...bundled].sort());
  expect(licensed).toContain("zod");
});

it("works inside a program's own bundle, beside its packages", async () => {
  const folder = project("ai", {
    "main.mjs": `import { capability, createRumo } from "rumo";
      import { z } from "zod";
      const input = z.object({ sum: z.number() });
      const pay = capability({ id: "pay", effect: "write", input, provides: ["paid"], run: () => true });
      const rumo = await createRumo({ db: ":memory:", catalog: {
        capabilities: [pay],
        constraints: [{ id: "small", before: "pay", expression: "facts.sum < 10" }],
        policies: [{ text: "permit (principal, action, resource);" }],
        goals: [{ id: "pay", inputs: ["sum"], achieve: ["paid"] }],
      } });
      for (const sum of [1, 10]) console.log((await rumo.run("pay", { input: { sum } })).status);
      await rumo.close();`,
  });
  for (const name of ["better-sqlite3", "@bufbuild/cel", "@cedar-policy/cedar-wasm"])
    link(folder, name, `node_modules/${name}`);
  await build({
    input: join(folder, "main.mjs"),
    platform: "node",
    external: (name) => /^[@a-z]/.test(name) && name !== "rumo" && name !== "zod",
    output: { dir: folder, entryFileNames: "bundled.mjs" },
    logLevel: "silent",
  });
  expect(node(folder, ["bundled.mjs"])).toEqual({ status: 0, output: "COMPLETED\nFAILED\n" });
});
