import {
  chmodSync,
  existsSync,
  linkSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import type { ToolAnswer } from "../../src/chat/toolbox.js";
import { tempProject } from "../support/cli.js";
import type { ScriptedCall } from "../support/scripted-model.js";
import { SPEC } from "../workers/spec.js";
import { call, startChat, type TestChat, turn, write } from "./harness.js";

const read = (path: string): ScriptedCall => call("workspace_read", { path });
const edit = (path: string, oldText: string, newText: string): ScriptedCall =>
  call("workspace_edit", { path, oldText, newText });
const node = (code: string, more = {}): ScriptedCall =>
  call("workspace_run", { command: [process.execPath, "-e", code], ...more });
const problems = (answers: readonly ToolAnswer[]): unknown[] => answers.map(({ problem }) => problem);

async function make(
  folder: string,
  calls: ScriptedCall[],
  settings?: Parameters<typeof startChat>[2],
): Promise<TestChat> {
  const chat = await startChat(folder, [turn(...calls), "Done."], settings);
  await chat.say("Go.");
  expect(chat.answers).toHaveLength(calls.length);
  return chat;
}

test.each(["le", "be"])("a file in UTF-16%s keeps its encoding and its mark", async (order) => {
  const bytesOf = (text: string): Buffer => {
    const bytes = Buffer.from(`\ufeff${text}`, "utf16le");
    return order === "be" ? bytes.swap16() : bytes;
  };
  const folder = tempProject({});
  for (const name of ["a", "b"]) writeFileSync(join(folder, name), bytesOf("Olá 😀\r\n"));
  writeFileSync(join(folder, "latin"), Buffer.from("Olá", "latin1"));
  const calls = [edit("a", "Olá", "Até"), write("b", "Não"), edit("latin", "O", "o"), edit("a", "\ud83d", "")];
  const { answers } = await make(folder, calls);
  expect(["a", "b"].map((name) => readFileSync(join(folder, name)))).toEqual(["Até 😀\r\n", "Não"].map(bytesOf));
  expect(problems(answers.slice(2)).join("|")).toMatch(/not text in UTF-8.*\|.*half of a character/);
});

test("lists, reads, searches, writes and edits, each as a run in the journal", async () => {
  const folder = tempProject({ "src/a.sh": "\ufeffone\r\nTwo two\r\n", "b.bin": "two\0" });
  chmodSync(join(folder, "src/a.sh"), 0o755);
  const { answers, asked, rumo } = await make(folder, [
    call("workspace_list", {}),
    read("./src//a.sh"),
    call("workspace_search", { text: "TWO" }),
    write("new/deep/c.txt", "${env.RUMO_MODEL}"),
    edit("src/a.sh", "one", "$& $1"),
    edit("src/a.sh", "wo", ""),
    edit("src/a.sh", "absent", ""),
    read("b.bin"),
    read("missing"),
  ]);
  expect(answers.slice(0, 3).map(({ body }) => body)).toEqual([
    { entries: ["b.bin", "src/"] },
    { text: "\ufeffone\r\nTwo two\r\n" },
    { matches: [{ path: "src/a.sh", line: 2, text: "Two two\r" }] },
  ]);
  expect(problems(answers.slice(5)).join("|")).toMatch(
    /more than once.*\|oldText is not.*\|.*UTF-8.*\|.*does not exist/,
  );
  expect(readFileSync(join(folder, "new/deep/c.txt"), "utf8")).toBe("${env.RUMO_MODEL}");
  expect(readFileSync(join(folder, "src/a.sh"), "utf8")).toBe("\ufeff$& $1\r\nTwo two\r\n");
  expect(statSync(join(folder, "src/a.sh")).mode & 0o777).toBe(0o755);
  expect(asked.map(({ writes }) => writes[0]?.resources)).toEqual([["file/new/deep/c.txt"], ["file/src/a.sh"]]);
  expect((await rumo.runs()).runs).toHaveLength(7);
});

test("a model that keeps asking for missing files can still read one that exists", async () => {
  const missing = Array.from({ length: 20 }, (_, index) => read(`missing-${index}`));
  const { answers } = await make(tempProject({ "a.txt": "a" }), [...missing, read("a.txt")]);
  expect(answers.at(-1)?.body).toEqual({ text: "a" });
});

test("a folder is not read as a file, nor a file taken for a folder", async () => {
  const calls = [
    read("src"),
    call("workspace_list", { path: "src/a" }),
    node("", { path: "src/a" }),
    node("", { path: "b" }),
  ];
  const { answers, asked } = await make(tempProject({ "src/a": "a" }), calls);
  expect(problems(answers)).toEqual([
    "src is not a file.",
    "src/a is not a folder.",
    "src/a is not a folder.",
    "b does not exist.",
  ]);
  expect(asked).toEqual([]);
});

test("no path or link leaves the folder", async () => {
  const base = tempProject({ "outside/secret.txt": "hidden", "outside/linked.txt": "hidden", "work/a.txt": "a" });
  const [folder, outside] = [join(base, "work"), join(base, "outside")];
  symlinkSync(outside, join(folder, "parent"));
  symlinkSync(join(outside, "secret.txt"), join(folder, "file"));
  symlinkSync(join(outside, "new.txt"), join(folder, "dangling"));
  symlinkSync("loop", join(folder, "loop"));
  linkSync(join(outside, "linked.txt"), join(folder, "hard"));
  const paths = ["../outside/secret.txt", join(outside, "secret.txt"), "parent/secret.txt", "parent/new/x", "file"];
  const calls = [...paths, "dangling", "dangling/x", "loop", "hard", "a\0"].flatMap((path) => [
    read(path),
    write(path),
  ]);
  const others = [call("workspace_list", { path: "parent" }), edit("hard", "hidden", ""), node("", { path: ".." })];
  const { answers, asked } = await make(folder, [...calls, ...others, call("workspace_search", { text: "hidden" })]);
  expect(answers.pop()?.body).toEqual({ matches: [] });
  expect(problems(answers)).not.toContain(undefined);
  expect(asked).toEqual([]);
  expect(readdirSync(outside).map((name) => readFileSync(join(outside, name), "utf8"))).toEqual(["hidden", "hidden"]);
});

test("a link that appears while the person is asked is not followed", async () => {
  const base = tempProject({ "outside/keep": "", "work/a.txt": "a" });
  async function confirm(): Promise<"approve"> {
    symlinkSync(join(base, "outside"), join(base, "work/docs"));
    return "approve";
  }
  const { answers } = await make(join(base, "work"), [write("docs/x.txt")], { confirm });
  expect(answers[0]?.problem).toMatch(/leaves the workspace/);
  expect(readdirSync(join(base, "outside"))).toEqual(["keep"]);
});

test("the rules cannot be edited, under any spelling, and the store cannot be read", async () => {
  const { runId: _runId, state: _state, ...spec } = SPEC;
  const worker = { ...spec, command: ["node", "../../agent.mjs"] };
  const folder = tempProject({
    "main.json": {
      include: ["parts/more.json"],
      policies: [{ file: "rules.cedar" }],
      capabilities: [
        { id: "script", run: { command: ["sh", "job.sh"] } },
        { id: "unwritten", run: { command: ["sh", "later.sh"] } },
        { id: "slice", run: { worker } },
      ],
    },
    "parts/more.json": { capabilities: [{ id: "hello", run: { module: "../handlers.mjs#hello" } }] },
    "rules.cedar": "permit(principal, action, resource);",
    "handlers.mjs": 'export { hello } from "./lib/helper.mjs";',
    "lib/helper.mjs": "export const hello = () => 1;",
    "job.sh": "true",
    ".git/config": "",
  });
  symlinkSync("rules.cedar", join(folder, "alias"));
  symlinkSync(".git", join(folder, "repository"));
  const rules = ["main.json", "parts/more.json", "rules.cedar", "handlers.mjs", "lib/helper.mjs", "job.sh", "alias"];
  const names = ["rumo.yaml", "sub/Rumo.YML", "rumo.json.", ".GIT/hooks/pre-commit", "repository/config", ".Rumo/x"];
  const programs = ["later.sh", "agent.mjs"];
  const writes = [
    ...rules,
    ...names,
    ...programs,
    "RULES.cedar",
    "node_modules/a/index.js",
    "data/state.db",
    "data/state.db-wal",
  ];
  const calls = [...writes.map((path) => write(path)), read("data/state.db"), read("data/STATE.db-wal"), read(".rumo")];
  const settings = { catalog: join(folder, "main.json"), db: join(folder, "data/state.db") };
  const allowed = [call("workspace_list", { path: "data" }), read("rules.cedar"), write("lib/other.mjs")];
  const { answers } = await make(folder, [...calls, ...allowed], settings);
  expect(problems(answers.slice(0, -3))).toEqual(calls.map(() => expect.stringContaining("is protected")));
  expect(answers.at(-3)?.body).toEqual({ entries: [] });
  expect(problems(answers.slice(-2))).toEqual([undefined, undefined]);
});

test("policy judges a file under its true name, in a search too", async () => {
  const folder = tempProject({ "private/a.txt": "word", "public.txt": "word" });
  symlinkSync("private", join(folder, "alias"));
  const text = `permit(principal, action, resource);
    forbid(principal, action, resource) when { resource.path like "file/private/*" };`;
  const calls = [read("./private/a.txt"), read("alias/a.txt"), call("workspace_search", { text: "word" })];
  const { answers } = await make(folder, calls, { catalog: { policies: [{ text }] } });
  expect(answers.pop()?.body).toEqual({ matches: [{ path: "public.txt", line: 1, text: "word" }] });
  expect(JSON.stringify(answers.map(({ body }) => body)).match(/POLICY_DENIED/g)).toHaveLength(2);
});

test("a command is confirmed even if policy permits everything, and gets no secret", async () => {
  vi.stubEnv("RUMO_MODEL_KEY", "very-secret");
  const calls = [
    node("console.log(process.env.RUMO_MODEL_KEY, process.cwd()); process.exit(3)"),
    node("setInterval(() => {}, 1000)", { timeoutMs: 50 }),
    call("workspace_run", { command: ["./absent"] }),
  ];
  const folder = tempProject();
  const catalog = { policies: [{ text: "permit(principal, action, resource);" }] };
  const { answers, asked } = await make(folder, calls, { catalog }).finally(() => vi.unstubAllEnvs());
  expect(asked).toHaveLength(3);
  expect(answers).toMatchObject([
    { body: { exitStatus: 3, output: `undefined ${folder}\n` } },
    { body: { timedOut: true } },
    { problem: expect.stringContaining("could not be started") },
  ]);
});

test("the manual's policy works, and one can forbid commands by name", async () => {
  const manual = readFileSync(new URL("../../docs/plan-mode.md", import.meta.url), "utf8");
  const text = `${/```cedar(.*?)```/s.exec(manual)?.[1]} forbid(principal, action == Action::"workspace.run", resource);`;
  const calls = [write("a"), read("a"), read(".env"), node("")];
  const { answers, asked } = await make(tempProject({ ".env": "A=1" }), calls, { catalog: { policies: [{ text }] } });
  expect([answers.map(({ problem }) => problem === undefined), asked.length]).toEqual([[true, true, false, false], 1]);
});

test("what the person declines is not done", async () => {
  const folder = tempProject();
  const calls = [write("a.txt"), node("require('fs').writeFileSync('a.txt', '')")];
  const { answers } = await make(folder, calls, { confirm: async () => "reject" });
  expect(problems(answers)).toEqual(calls.map(() => expect.stringContaining("did not approve")));
  expect(existsSync(join(folder, "a.txt"))).toBe(false);
});
