import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, it, onTestFinished } from "vitest";
import { CLI, runCli, tempProject } from "../support/cli.js";

const FILES = {
  "handlers.mjs":
    'export const get = () => { console.log("noise"); return "SECRET-1"; }; export const pay = ({ sum }) => sum;',
  "rumo.yaml": `
capabilities:
  - { id: getIban, requires: [who], provides: [iban], effect: read, run: { module: "./handlers.mjs#get" } }
  - { id: pay, requires: [iban, sum], provides: [paid], effect: write, summary: "Pay \${facts.iban}", resource: "account/\${facts.iban}", run: { module: "./handlers.mjs#pay" } }
  - { id: wipe, provides: [wiped], effect: write, run: { module: "./handlers.mjs#pay" } }
facts: [{ id: iban, sensitive: true }]
constraints: [{ id: small, before: pay, expression: "facts.sum < 100 && facts.iban != ''", message: "Too much for \${facts.iban}" }]
goals:
  - { id: payment, inputs: [who, sum], achieve: [paid] }
  - { id: lookup, inputs: [who], achieve: [iban] }
policies:
  - text: |
      permit (principal, action, resource) when { context.effect == "read" };
      @confirm permit (principal in Role::"clerk", action == Action::"pay", resource);
`,
};

interface Answer {
  isError?: boolean;
  runId: string;
  handoff: { command: string };
  capabilities: { id: string }[];
}

async function connect(
  cwd: string,
  user: string,
  mode: "auto" | "legacy",
): Promise<{ client: Client; errors: Error[]; said: string[]; ask(name: string, input?: object): Promise<Answer> }> {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const errors: Error[] = [];
  const said: string[] = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, "mcp", "--user", user, "--role", "clerk"],
      cwd,
      stderr: "ignore",
    }),
  );
  onTestFinished(() => client.close());
  const ask = async (name: string, input: object = {}): Promise<Answer> => {
    const result = await client.callTool({ name, arguments: { ...input } });
    said.push(JSON.stringify(result));
    return { ...(result.structuredContent as Answer), isError: result.isError };
  };
  return { client, errors, said, ask };
}

it("serves the official client, which can do all but approve", async () => {
  const cwd = tempProject(FILES);
  const [{ client, errors, said, ask }, other] = await Promise.all([
    connect(cwd, "ana", "auto"),
    connect(cwd, "bia", "legacy"),
  ]);
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(
    expect.arrayContaining(["list_goals", "list_capabilities", "plan", "simulate", "validate", "run", "inspect"]),
  );
  expect(names.join()).not.toMatch(/approve|answer|settle/);
  expect(await ask("list_goals", { query: "paid" })).toMatchObject({
    goals: [{ id: "payment", inputs: ["who", "sum"] }],
  });
  expect((await ask("list_capabilities")).capabilities.map(({ id }) => id)).toEqual(["getIban", "pay"]);

  const payment = { goal: "payment", input: { who: "rui", sum: 5 } };
  expect(await ask("plan", payment)).toMatchObject({ status: "PLANNED", selectedPlan: { requiresConfirmation: true } });
  expect(await ask("simulate", payment)).toMatchObject({ mode: "SIMULATION", verdict: "WOULD_ASK" });
  const wipe = { plan: { steps: [{ capabilityId: "wipe" }] } };
  expect(await ask("validate", wipe)).toMatchObject({ valid: false, problems: [{ code: "POLICY_DENIED" }] });
  expect(await ask("run", wipe)).toMatchObject({ isError: true, error: { code: "PLAN_REJECTED" } });
  for (const extra of [{ yes: true }, { user: "boss" }, { tenant: "other" }]) {
    expect((await ask("run", { ...payment, ...extra })).isError).toBe(true);
  }
  expect(await ask("run", { goal: "lookup", input: { who: "rui" } })).toMatchObject({
    outputs: { iban: "[sensitive]" },
  });
  const steps = (sum: number): object[] => [
    { capabilityId: "getIban", input: { who: "rui" } },
    { capabilityId: "pay", input: { sum } },
  ];
  expect(await ask("run", { goal: "payment", input: { who: "rui", sum: 500 } })).toMatchObject({
    error: { constraintId: "small" },
  });

  expect(await ask("simulate", { plan: { steps: steps(5) } })).toMatchObject({ verdict: "WOULD_ASK" });
  expect(await ask("simulate", wipe)).toMatchObject({ isError: true, error: { code: "PLAN_REJECTED" } });

  const waiting = await ask("run", { plan: { steps: steps(5) }, key: "once" });
  expect(waiting).toMatchObject({ status: "AWAITING_CONFIRMATION", confirmation: { writes: [{ untrusted: true }] } });
  expect((await ask("run", { plan: { steps: steps(5) }, key: "once" })).runId).toBe(waiting.runId);
  expect(await other.ask("inspect", { runId: waiting.runId })).toMatchObject({
    isError: true,
    error: { code: "RUN_NOT_FOUND" },
  });
  expect((await runCli(waiting.handoff.command.split(" ").slice(1), { cwd: tempProject() })).status).toBe(0);
  expect(await ask("inspect", { runId: waiting.runId })).toMatchObject({ status: "COMPLETED", outputs: { paid: 5 } });

  expect(said.join()).not.toContain("SECRET");
  expect(errors).toEqual([]);
}, 90_000);

it("does not write again for a client that gave up waiting and asks again", async () => {
  const cwd = tempProject({
    "handlers.mjs": `import { appendFileSync, existsSync } from "node:fs";
      export async function pay() {
        appendFileSync("sent", "x");
        while (!existsSync("answer")) await new Promise((resolve) => setTimeout(resolve, 10));
      }`,
    "rumo.yaml": `
capabilities: [{ id: pay, provides: [paid], run: { module: "./handlers.mjs#pay" } }]
goals: [{ id: payment, achieve: [paid] }]
policies: [{ text: "permit (principal, action, resource);" }]`,
  });
  const { client, ask, said } = await connect(cwd, "ana", "legacy");
  const impatient = new AbortController();
  const first = client.callTool({ name: "run", arguments: { goal: "payment" } }, { signal: impatient.signal });
  await expect.poll(() => existsSync(join(cwd, "sent")), { timeout: 30_000 }).toBe(true);
  impatient.abort();
  await expect(first).rejects.toThrow();
  await ask("inspect");
  writeFileSync(join(cwd, "answer"), "");
  await expect.poll(() => ask("inspect").then(() => said.at(-1)), { timeout: 30_000 }).toContain("COMPLETED");
  expect(await ask("run", { goal: "payment" })).toMatchObject({ status: "COMPLETED", note: expect.any(String) });
  expect(readFileSync(join(cwd, "sent"), "utf8")).toBe("x");
}, 90_000);

it("prints nothing but the protocol, ends with its input, and takes no --yes", async () => {
  const cwd = tempProject(FILES);
  const [plain, yes] = await Promise.all([runCli(["mcp"], { cwd }), runCli(["mcp", "--yes"], { cwd })]);
  expect(plain).toMatchObject({ status: 0, stdout: "" });
  expect(yes).toMatchObject({ status: 2, stdout: "" });
}, 60_000);
