// Packs the built checkout, installs it into the empty folder that it is given, and uses it as a new user would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root } from "./process.mjs";

const folder = resolve(process.argv[2]);
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const run = (program, args, cwd = folder) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
const evaluate = (program) => run(process.execPath, ["--input-type=module", "--eval", program]).trim();
const install = (...packages) => run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...packages]);

/** The version that the tests use. */
function locked(name, folderName = name) {
  return `${name}@${readJson(root, "package-lock.json").packages[`node_modules/${folderName}`].version}`;
}

function typeCheck(...programs) {
  const options = ["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  execFileSync(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), ...options, ...programs], {
    cwd: folder,
    stdio: "inherit",
  });
}

const { version } = readJson(root, "package.json");
run("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", folder], root);
writeFileSync(
  join(folder, "package.json"),
  JSON.stringify({ type: "module", allowScripts: { "better-sqlite3": true } }),
);
cpSync(join(root, "test/adapters/programs"), folder, { recursive: true });

console.log(`Trying the package on Node.js ${process.version}, with no framework.`);
install(`./rumo-${version}.tgz`, locked("@types/node"));
for (const peer of ["@langchain", "@openai"])
  assert(!existsSync(join(folder, "node_modules", peer)), `${peer} was installed`);
const rumo = (...args) => run(join(folder, "node_modules/.bin/rumo"), args);
assert.equal(rumo("--version").trim(), version);
const written = evaluate(`
  import { createRumo } from "rumo";
  import "rumo/client";
  const rumo = await createRumo({ catalog: { policies: [{ text: "permit (principal, action, resource);" }] } });
  const pay = rumo.governFunction("pay", () => "paid");
  console.log(await pay({ sum: 1 }), (await pay({ sum: 1 })).rumo);
  await rumo.close();`);
assert.equal(written, "paid ALREADY_DONE");
assert.deepEqual(
  JSON.parse(rumo("runs", "--json")).runs.map(({ status }) => status),
  ["COMPLETED"],
);
typeCheck("function.ts");

console.log("And beside AI SDK 7, LangChain and OpenAI Agents.");
install(
  locked("ai", "ai7"),
  ...["zod", "langchain", "@langchain/core", "@langchain/langgraph", "@openai/agents"].map((name) => locked(name)),
);
assert.match(readJson(folder, "node_modules/rumo/node_modules/ai/package.json").version, /^6\./);
const governed = evaluate(`
  import { tool } from "ai";
  import { createRumo } from "rumo";
  import * as langchain from "rumo/langchain";
  import * as agents from "rumo/openai-agents";
  import { z } from "zod";
  const rumo = await createRumo();
  const { pay } = rumo.govern({ pay: tool({ inputSchema: z.object({ sum: z.number() }), execute: () => "paid" }) });
  console.log((await pay.execute({ sum: 2 })).rumo, langchain.govern(rumo, []), agents.govern(rumo, []));
  await rumo.close();`);
assert.equal(governed, "AWAITING_CONFIRMATION [] []");
typeCheck("ai-sdk.ts", "ai-sdk-7.ts", "langchain.ts", "openai-agents.ts");
