import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type CliResult, runCli, tempProject } from "../support/cli.js";

const HANDLERS = `
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const record = (line) => appendFileSync("calls.txt", line + "\\n");
async function until(file, signal) {
  while (!existsSync(file)) await sleep(20, undefined, { signal });
}

export function save({ note }) { record("save " + note); return note; }
export function broken() { record("broken"); throw new Error("lost \\u001b[2J the reply"); }
export async function slowRead(_input, { signal }) { record("slowRead"); await until("go", signal); return 1; }
export async function slowWrite() { record("slowWrite"); await until("go"); return 1; }
export function quit() { process.exit(0); }
export function noisy() {
  console.log("noise");
  process.stdout.write("more noise\\n");
  setInterval(() => {}, 1000);
  return { big: 12345678901234567890n, when: new Date(0) };
}
export function large() { return "x".repeat(3_000_000); }
`;

function handled(id: string, effect: string, rest: object = {}): object {
  return { id, effect, provides: [`${id}Done`], run: { module: `./handlers.mjs#${id}` }, ...rest };
}

const SIMPLE_GOALS = ["broken", "slowRead", "slowWrite", "quit", "noisy", "large", "ask"];

const CATALOG = {
  capabilities: [
    handled("save", "write", { requires: ["note"], resource: "notes", summary: "Save ${facts.note}" }),
    handled("broken", "write"),
    handled("slowWrite", "write"),
    ...["slowRead", "quit", "noisy", "large"].map((id) => handled(id, "read")),
    { id: "double", provides: ["doubled"], run: { expr: "facts.amount * 2" } },
    { id: "ask", provides: ["askDone"], run: { human: { question: "Which code?", schema: { type: "string" } } } },
  ],
  facts: [{ id: "amount", schema: { type: "number" } }],
  goals: [
    { id: "save", inputs: ["note"], achieve: ["saveDone"] },
    { id: "double", inputs: ["amount"], achieve: ["doubled"] },
    ...SIMPLE_GOALS.map((id) => ({ id, achieve: [`${id}Done`] })),
  ],
};

export interface Project {
  folder: string;
  rumo(...args: string[]): Promise<CliResult>;
  /** What its handlers were asked to do. */
  calls(): string[];
  called(name: string): Promise<void>;
}

/** A project with a goal for each way that a handler can behave. */
export function createProject(): Project {
  const folder = tempProject({ "rumo.json": CATALOG, "handlers.mjs": HANDLERS });
  const log = join(folder, "calls.txt");
  const calls = (): string[] => (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : []);
  async function called(name: string): Promise<void> {
    while (!calls().includes(name)) await sleep(20);
  }
  return { folder, rumo: (...args) => runCli(args, { cwd: folder }), calls, called };
}

export function errorOf(result: CliResult): { code: string; message: string; diagnostics: Record<string, unknown>[] } {
  return result.json<{ error: ReturnType<typeof errorOf> }>().error;
}
