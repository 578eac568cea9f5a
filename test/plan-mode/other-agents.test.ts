import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createRumo, type Rumo } from "../../src/rumo.js";
import { CLI, runCli, tempProject } from "../support/cli.js";

type Answer = { error?: { code: string }; reminder?: string; status?: string; handoff?: { command: string } };
const policies = [{ text: "permit(principal, action, resource);" }];

function toolsOf(rumo: Rumo): (name: string, input: object) => Promise<Answer> {
  const tools = rumo.planningTools({ user: "ana" });
  return async (name, input) => tools[`rumo_${name}`]?.execute?.(input, { toolCallId: "", messages: [] });
}

test("through the library, plan mode binds every run of the user's agents", async () => {
  let writes = 0;
  const capabilities = [
    { id: "save", provides: ["saved"], run: () => ++writes },
    { id: "look", effect: "read" as const, provides: ["seen"], run: () => Promise.reject(new Error("Down")) },
    { id: "fetch", provides: ["seen"], risk: "HIGH" as const, run: () => ++writes },
  ];
  const goals = ["saved", "seen"].map((id) => ({ id, achieve: [id] }));
  const rumo = await createRumo({ catalog: { capabilities, goals, policies }, db: ":memory:", env: {} });
  onTestFinished(() => rumo.close());
  const ask = toolsOf(rumo);
  const { own } = rumo.govern({ own: { inputSchema: z.object({}), execute: async () => ++writes } }, { user: "ana" });

  expect((await ask("enter_plan_mode", { task: "Save" })).reminder).toContain("PLAN MODE");
  expect((await ask("run", { goal: "saved" })).error?.code).toBe("WRITE_WHILE_PLANNING");
  expect((await ask("run", { plan: { steps: [{ capabilityId: "save" }] } })).error?.code).toBe("WRITE_WHILE_PLANNING");
  await expect(own.execute?.({}, { toolCallId: "a", messages: [] })).rejects.toThrow(/Writes are refused/);
  expect((await ask("run", { goal: "seen" })).status).toBe("FAILED");
  await ask("submit_plan", { summary: "S", steps: ["Save", "Tidy"] });
  expect((await ask("create_task_list", { tasks: ["Save"] })).error?.code).toBe("WRONG_PHASE");

  const { fingerprint = "" } = (await rumo.planMode.show({ user: "ana" })) ?? {};
  const agent = { user: "ana", agent: true };
  await expect(rumo.planMode.accept({ ...agent, fingerprint })).rejects.toMatchObject({ kind: "forbidden" });
  await expect(rumo.planMode.discard(agent)).rejects.toMatchObject({ kind: "forbidden" });
  await expect(rumo.planMode.accept({ user: "ana", fingerprint: "old" })).rejects.toMatchObject({ code: "STALE_PLAN" });
  await rumo.planMode.accept({ user: "ana", fingerprint });
  expect((await ask("run", { goal: "saved" })).error?.code).toBe("NO_TASK_LIST");
  expect(writes).toBe(0);
  const { decisions } = await rumo.decisions({ decision: "DENIED" });
  expect(decisions.map(({ capabilityId, code, rules }) => `${capabilityId} ${code} ${rules}`).sort()).toEqual([
    "own BLOCKED plan-mode:WRITE_WHILE_PLANNING",
    "save BLOCKED plan-mode:NO_TASK_LIST",
    "save BLOCKED plan-mode:WRITE_WHILE_PLANNING",
    "save BLOCKED plan-mode:WRITE_WHILE_PLANNING",
  ]);
  expect(await rumo.replay()).toMatchObject({ judged: 4, changed: [], unknown: 0 });

  await ask("create_task_list", { tasks: ["Save"] });
  expect(await ask("run", { goal: "saved" })).toMatchObject({
    status: "COMPLETED",
    reminder: expect.stringContaining("~ 1. Save"),
  });
  expect(await rumo.planMode.reminder({ user: "ana" })).toContain("~ 1. Save");
  await ask("update_task", { index: 1, status: "completed" });
  await ask("update_plan_step", { index: 1, status: "completed" });
  expect(await ask("update_plan_step", { index: 2, status: "skipped", reason: "It is tidy" })).toEqual({
    phase: "finished",
    summary: "1 of 2 steps completed, 1 skipped:\n✓ 1. Save\n✗ 2. Tidy (skipped: It is tidy)",
  });
});

test("over MCP, a person accepts the plan with the command that the agent hands over", async () => {
  const capabilities = [{ id: "save", effect: "write", provides: ["saved"], run: { command: ["true"] } }];
  const cwd = tempProject({ "rumo.json": { capabilities, goals: [{ id: "saved", achieve: ["saved"] }] } });
  const client = new Client({ name: "test", version: "1" });
  const args = [CLI, "mcp", "-f", join(cwd, "rumo.json")];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  onTestFinished(() => client.close());
  const ask = async (name: string, input: Record<string, unknown>): Promise<Answer> =>
    (await client.callTool({ name, arguments: input })).structuredContent as Answer;

  expect((await client.listTools()).tools.map(({ name }) => name).join()).not.toMatch(/accept|discard/);
  await ask("enter_plan_mode", { task: "Save" });
  const { handoff } = await ask("submit_plan", { summary: "S", steps: ["Save"] });
  expect((await ask("run", { goal: "saved" })).error?.code).toBe("WRITE_WHILE_PLANNING");
  const accepted = await runCli(handoff?.command.split(" ").slice(1) ?? []);
  expect(accepted.stdout).toContain("○ 1. Save");
  expect((await ask("run", { goal: "saved" })).error?.code).toBe("NO_TASK_LIST");
  await ask("create_task_list", { tasks: ["Save"] });
  expect((await ask("run", { goal: "saved" })).status).toBe("AWAITING_CONFIRMATION");
}, 60_000);
