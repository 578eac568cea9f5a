import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { secretTestFor } from "../../src/chat/workspace/secret-files.js";
import { runCli, tempProject } from "../support/cli.js";
import type { ScriptedCall } from "../support/scripted-model.js";
import { call, scriptedEnv, startChat, submit, type TestChat, turn, write } from "./harness.js";

const SECRET = "TOKEN=hush-hush";
const read = (path: string): ScriptedCall => call("workspace_read", { path });
const search = (text: string, path = "."): ScriptedCall => call("workspace_search", { text, path });
const edit = (oldText: string): ScriptedCall => call("workspace_edit", { path: ".env", oldText, newText: "" });
const heard = ({ requests }: Pick<TestChat, "requests">): string => requests.map(({ body }) => body).join();

describe("a file that usually holds secrets", () => {
  test("is known by its name, in any spelling, or by a private key in it", () => {
    const isSecret = secretTestFor(tempProject());
    const secret = `.env .ENV .env. .env.local api/.env.production prod.env .envrc .env~ .git/config .GIT/Config
      .git/modules/a/config .git-credentials .npmrc .npmrc.bak token.json config/database.yml env.local .sentryclirc
      .netrc .pgpass id_ed25519 tls/server.key a.pem
      .ssh/work .aws/config .kube/config .docker/config.json credentials.json config/secrets.yml client_secret_1.json
      secrets/db_password terraform.tfstate.backup prod.tfvars .config/gh/hosts.yml .env.example.local`;
    const plain = `.env.example .env.local.sample .env.template .env.dist example.env secrets.example.yml id_rsa.pub
      .gitignore .git/HEAD config src/env.ts src/secrets.ts src/secrets/index.ts .env/lib/a.py environment.yml
      keyboard.json docs/credentials.md package.json`;
    expect(secret.split(/\s+/).filter((path) => !isSecret(path, ""))).toEqual([]);
    expect(plain.split(/\s+/).filter((path) => isSecret(path, ""))).toEqual([]);

    const header = ["-----BEGIN", "PRIVATE KEY-----"].join(" ");
    expect(isSecret("project-1.json", JSON.stringify({ key: `${header}\n${"A".repeat(64)}` }))).toBe(true);
    expect(isSecret("pem.ts", `text.startsWith("${header}")`)).toBe(false);
    expect(secretTestFor(join(tempProject({ ".aws/config": "" }), ".aws"))("config", "")).toBe(true);
  });

  test("is not read by any route if the person says no, nor guessed at", async () => {
    const folder = tempProject({ ".env": SECRET, ".env.example": "TOKEN=", "shared/values": SECRET, "app/a": "" });
    symlinkSync(".env", join(folder, "notes.txt"));
    symlinkSync("../shared/values", join(folder, "app/.env"));
    const asked: string[] = [];
    const allowSecret = async (path: string): Promise<boolean> => asked.push(path) < 0;
    const refused = [read(".env"), read("notes.txt"), read("app/.env"), read("shared/values"), search("TOKEN", ".env")];
    const calls = [...refused, edit("TOKEN=h"), edit("TOKEN=x"), search("TOKEN"), search("absent")];
    const chat = await startChat(folder, [turn(...calls), "Done."], { allowSecret });
    await chat.say("Go.");

    expect(asked).toEqual([".env", ".env", "shared/values", "shared/values", ".env", ".env", ".env"]);
    for (const { problem } of chat.answers.slice(0, 7)) expect(problem).toContain("usually holds secrets");
    const secretFilesNotSearched = [".env", "shared/values"];
    expect(chat.answers.slice(7).map(({ body }) => body)).toEqual([
      { matches: [{ path: ".env.example", line: 1, text: "TOKEN=" }], secretFilesNotSearched },
      { matches: [], secretFilesNotSearched },
    ]);
    expect(heard(chat)).not.toContain("hush");
  });

  test("is asked about once, while planning too, and not at all if policy denies it", async () => {
    const asked: string[] = [];
    const text =
      'permit(principal, action, resource); forbid(principal, action, resource) when { resource.path like "*.pem" };';
    const guesses = ["TOKEN=h", "TOKEN=x"].map((oldText) =>
      call("workspace_edit", { path: "a.pem", oldText, newText: "" }),
    );
    const script = [turn(read(".env"), read(".env"), read("a.pem"), ...guesses), turn(submit("One"))];
    const { chat, answers } = await startChat(tempProject({ ".env": SECRET, "a.pem": SECRET }), script, {
      allowSecret: async (path) => asked.push(path) > 0,
      catalog: { policies: [{ text }] },
    });
    await chat.enterPlanMode("Look");
    await chat.advance();
    expect(asked).toEqual([".env"]);
    expect(answers.slice(0, 2).map(({ body }) => body)).toEqual([{ text: SECRET }, { text: SECRET }]);
    for (const { body } of answers.slice(2, 5)) expect(JSON.stringify(body)).toContain("POLICY_DENIED");
  });

  test.each([
    [[], false],
    [["--yes"], true],
  ])("with no terminal and the flags %j, is read: %s", async (flags, isRead) => {
    const model = await scriptedEnv([turn(read(".env")), "Done."]);
    const { status } = await runCli(["chat", "Look", ...flags], {
      cwd: tempProject({ ".env": SECRET }),
      env: model.env,
    });
    expect([status, heard(model).includes("hush")]).toEqual([0, isRead]);
  });
});

describe("erasure", () => {
  const isStored = (folder: string): boolean =>
    readdirSync(join(folder, ".rumo"), { withFileTypes: true }).some(
      (entry) => entry.isFile() && readFileSync(join(folder, ".rumo", entry.name)).includes("hush"),
    );

  test.each<[string, (chat: TestChat) => Promise<unknown>]>([
    ["of a run", ({ rumo, answers }) => rumo.erase({ runId: answers[0]?.runId })],
    ["by age", ({ rumo }) => rumo.erase({ olderThanMs: 0 })],
    ["by pruning", ({ rumo }) => rumo.prune({ olderThanMs: 0 })],
    ["of a user", ({ rumo }) => rumo.learn.erase({ subject: "local" })],
  ])("%s takes the conversation and the plan that quote it, even once compacted", async (_how, erase) => {
    const folder = tempProject({ "a.txt": SECRET });
    const chat = await startChat(folder, [turn(read("a.txt")), `It says ${SECRET}`, turn(submit(`Use ${SECRET}`))]);
    await chat.say("Go.");
    await chat.chat.enterPlanMode("Next");
    await chat.chat.advance();
    await chat.chat.compact();
    expect(isStored(folder)).toBe(true);
    await erase(chat);
    expect(isStored(folder)).toBe(false);
    await expect(chat.say("More.")).rejects.toMatchObject({ code: "CONVERSATION_MOVED" });
  });

  test("leaves other conversations, and recent ones", async () => {
    const folder = tempProject({ "a.txt": "a" });
    const kept = await startChat(folder, [turn(write("b.txt")), "Done.", "Still here."], { conversation: "kept" });
    const gone = await startChat(folder, [turn(read("a.txt")), "Done."]);
    await kept.say("Go.");
    await gone.say("Go.");
    expect(await gone.rumo.erase({ olderThanMs: 3_600_000 })).toEqual({ erased: [] });
    expect(await gone.rumo.erase({ runId: gone.answers[0]?.runId })).toMatchObject({ conversations: 1 });
    expect(await kept.say("More.")).toEqual({ reason: "answered" });
  });
});
