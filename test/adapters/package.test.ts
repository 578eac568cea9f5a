import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { tempProject } from "../support/cli.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FRAMEWORKS = ["langchain", "@langchain/core", "@langchain/langgraph", "@openai/agents"];

/** A user's project, in which `ai` is that package of this checkout. Rumo keeps its own. */
function project(ai: string, files: Record<string, string> = {}): string {
  const folder = tempProject({ "package.json": { type: "module" }, ...files });
  cpSync(join(ROOT, "test/adapters/programs"), folder, { recursive: true });
  const others = ["zod", "@types/node", ...FRAMEWORKS].map((name) => [name, `node_modules/${name}`]);
  for (const [name, target] of [["rumo", "."], ["ai", `node_modules/${ai}`], ...others]) {
    mkdirSync(dirname(join(folder, "node_modules", name)), { recursive: true });
    symlinkSync(join(ROOT, target), join(folder, "node_modules", name));
  }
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
