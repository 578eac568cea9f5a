import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { tempProject } from "../support/cli.js";
import { startScriptedModel } from "../support/scripted-model.js";

const PACKAGE = new URL("../../dist/index.js", import.meta.url).href;
const EXAMPLE = fileURLToPath(new URL("../../examples/govern/agent.mjs", import.meta.url));

async function node(cwd: string, args: string[], env: Record<string, string> = {}): Promise<string> {
  return (await promisify(execFile)(process.execPath, args, { cwd, env: { ...process.env, ...env } })).stdout;
}

it("runs the example, whose rule is the one in the docs", async () => {
  const pay = (to: string, amount: number): { name: string; input: object } => ({
    name: "transfer",
    input: { to, amount },
  });
  const model = await startScriptedModel([{ toolCalls: [pay("printer", 99.9), pay("landlord", 25000)] }, "One waits."]);
  onTestFinished(model.close);
  const printed = await node(tempProject(), [EXAMPLE], { MODEL_URL: model.url, MODEL: "scripted" });
  expect(printed).toMatch(
    /^bank: sent 99.9 to printer\nOne waits.\ntreasury: approving .*\nbank: sent 25000 to landlord\n$/,
  );
  const docs = readFileSync(new URL("../../docs/govern.md", import.meta.url), "utf8");
  expect(readFileSync(EXAMPLE, "utf8")).toContain(/const policy = .*?\n\}\);/s.exec(docs)?.[0] ?? "no snippet");
}, 60_000);

it("does not write again after a crash in the middle of a call", async () => {
  const script = `
    import { appendFileSync } from "node:fs";
    import { createRumo } from "${PACKAGE}";
    const rumo = await createRumo({ catalog: { policies: [{ text: "permit (principal, action, resource);" }] } });
    const execute = () => { appendFileSync("sent", "x"); process.kill(process.pid, "SIGKILL"); };
    const { pay } = rumo.govern({ pay: { execute } });
    console.log((await pay.execute({ sum: 1 }, { toolCallId: process.argv[2] })).rumo);
    await rumo.close();`;
  const cwd = tempProject({ "pay.mjs": script });
  await expect(node(cwd, ["pay.mjs", "first"])).rejects.toMatchObject({ signal: "SIGKILL" });
  expect(await node(cwd, ["pay.mjs", "retry"])).toBe("IN_DOUBT\n");
  expect(readFileSync(join(cwd, "sent"), "utf8")).toBe("x");
}, 60_000);

it("loads neither the AI SDK nor MCP", async () => {
  const cwd = tempProject({
    "hooks.mjs": `export function resolve(name, context, next) {
      if (/^(ai$|@ai-sdk|@modelcontextprotocol)/.test(name)) throw new Error("loaded " + name);
      return next(name, context);
    }`,
    "main.mjs": `import { register } from "node:module";
      register("./hooks.mjs", import.meta.url);
      const { createRumo } = await import("${PACKAGE}");
      console.log("rumo_run" in (await createRumo()).planningTools());`,
  });
  expect(await node(cwd, ["main.mjs"])).toBe("true\n");
}, 60_000);
