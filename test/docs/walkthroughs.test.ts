import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { connectTo, FILESYSTEM, noticeIn } from "../gateway/harness.js";
import { CLI, runCli, tempProject } from "../support/cli.js";
import { blocksIn, blocksOf, ROOT, textOf, wordsOf } from "./pages.js";

/** Writes the files that these blocks show, and runs their commands. One that shows no output must succeed. */
async function follow(blocks: ReturnType<typeof blocksIn>, options: { cwd: string; env?: Record<string, string> }) {
  const placeholders: Record<string, string | undefined> = {};

  for (const { language, note, code } of blocks) {
    const file = /^(?:file|append)=(.+)/.exec(note)?.[1];
    if (file !== undefined) appendFileSync(join(options.cwd, file), code);
    if (language !== "console") continue;
    for (const exchange of code.split(/^\$ rumo /m).slice(1)) {
      const [command = "", ...expected] = exchange.trim().split("\n");
      const { status, stdout, stderr } = await runCli(
        wordsOf(command).map((word) => placeholders[word] ?? word),
        options,
      );
      for (const line of expected) expect(stdout + stderr, command).toContain(line);
      if (expected.length === 0) expect(status, command).toBe(0);
      const approval = /approve (\S+) --fingerprint (\S+)/.exec(stdout);
      if (approval) Object.assign(placeholders, { RUN: approval[1], FINGERPRINT: approval[2] });
    }
  }
}

it("the tutorial does what it says", async () => {
  const shop = spawn(process.execPath, [join(ROOT, "examples/tutorial/shop.mjs"), "0"]);
  onTestFinished(() => void shop.kill());
  const [address] = await once(shop.stdout.setEncoding("utf8"), "data");
  let refunds = "";
  shop.stdout.on("data", (line) => {
    refunds += line;
  });
  const options = { cwd: tempProject(), env: { SHOP_URL: address.trim() } };
  await follow(blocksOf("docs/tutorial.md"), options);
  expect(refunds).toBe("Refunded order 7.\nRefunded order 8.\n");
}, 300_000);

const [preamble = "", ...recipes] = textOf("docs/recipes.md").split(/^## /m);
it.each(recipes.map((recipe) => [recipe.split("\n")[0], recipe]))(
  "the recipe %s does what it says",
  async (_, recipe) => {
    expect(recipe).toContain("$ rumo ");
    await follow(blocksIn(preamble + recipe), { cwd: tempProject() });
  },
);

it.each([
  ["README.md", /AWAITING_CONFIRMATION[\s\S]*Refunding 7\nCOMPLETED/],
  ["docs/library.md", /COMPLETED.*cents: 4200/],
])("the first whole program of %s runs as it stands", async (page, printed) => {
  const program = blocksOf(page).find(
    ({ language, code }) => /^[jt]s$/.test(language) && !code.includes("rumo.govern("),
  );
  const cwd = tempProject({ "main.mjs": program?.code ?? "" });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/rumo"));
  symlinkSync(join(ROOT, "node_modules/zod"), join(cwd, "node_modules/zod"));
  const env = { ...process.env, FORCE_COLOR: undefined };
  expect((await promisify(execFile)(process.execPath, ["main.mjs"], { cwd, env })).stdout).toMatch(printed);
});

it("the README's quick start works as it stands", async () => {
  const block = (wanted: string) => blocksOf("README.md").find(({ language }) => language === wanted)?.code ?? "";
  const notes = tempProject({ "draft.md": "Hello", "deal.md": "Hello. Signed by Rui" });
  const catalog = join(tempProject({ "rumo.yaml": block("yaml") }), "rumo.yaml");
  const [command, dashes] = JSON.parse(block("json")).mcpServers.files.args;
  const { call } = await connectTo([CLI, command, "-f", catalog, dashes, process.execPath, FILESYSTEM, notes]);
  const edit = async (name: string) =>
    noticeIn(await call("edit_file", { path: join(notes, name), edits: [{ oldText: "Hello", newText: "Bye" }] }));
  expect(await edit("deal.md")).toMatchObject({ rumo: "DENIED", constraintId: "not-signed" });
  expect(await edit("draft.md")).toMatchObject({ rumo: "AWAITING_CONFIRMATION" });
});

it("the README governs tools with the program that the govern tests run", () => {
  const governing = (page: string) => blocksOf(page).find(({ code }) => code.includes("rumo.govern("))?.code;
  expect(governing("README.md")).toBe(governing("docs/govern.md") ?? "a program");
});
