import { join } from "node:path";
import { expect, it } from "vitest";
import { blocksOf } from "../docs/pages.js";
import { ALLOW_ALL, open } from "../runs/harness.js";
import { runCli, tempProject } from "../support/cli.js";

const blockIn = (language: string): string =>
  blocksOf("docs/replay.md").find((block) => block.language === language)?.code ?? "";

it("`rumo replay` does what its page shows, and needs a journal", async () => {
  const cwd = tempProject({ "new.yaml": blockIn("yaml"), "drafts/new.yaml": blockIn("yaml") });
  const rumo = await open({ policies: ALLOW_ALL }, { db: join(cwd, ".rumo", "rumo.db") });
  const pay = rumo.governFunction("pay", () => "paid");
  for (const to of ["a", "b", "c"]) await pay({ to, cents: 9000 }, { user: "ana\u001b[2J" });

  const [shown, json, elsewhere] = await Promise.all([
    runCli(["replay", "-f", "new.yaml", "--since", "7d", "--limit", "1"], { cwd }),
    runCli(["replay", "-f", "drafts/new.yaml", "--db", ".rumo/rumo.db", "--json"], { cwd }),
    runCli(["replay", "-f", "drafts/new.yaml"], { cwd }),
  ]);
  expect(shown.status).toBe(0);
  expect(shown.stdout).toContain(blockIn("console").replace(/^\$.*\n/, ""));
  expect(shown.stdout).toContain("… and 1 more");
  expect(shown.stdout).not.toContain("\u001b");
  const change = { capabilityId: "pay", was: "ALLOW", now: "DENY", rules: ["daily-cap"] };
  expect(json.json()).toMatchObject({ judged: 3, changed: [change, change], unknown: 0 });
  expect(elsewhere).toMatchObject({ stdout: "", stderr: expect.stringMatching(/no journal at .*drafts.*--db/s) });
  expect(elsewhere.status).not.toBe(0);
});
