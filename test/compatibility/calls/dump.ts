// Has a built release make governed calls. It prints the SQL of its store, and writes what it answered to ANSWERS:
//   npx tsx test/compatibility/calls/dump.ts RELEASE/dist/index.js ANSWERS.json > STORE.sql
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { printStore } from "../print-store.js";
import { CALLERS, PROGRAM_CATALOG, toolsThat, use } from "./program.js";

const [release = "", answersFile = ""] = process.argv.slice(2).map((path) => resolve(path));
const { createRumo }: typeof import("../../../src/index.js") = await import(pathToFileURL(release).href);
const folder = mkdtempSync(join(tmpdir(), "rumo-dump-"));
const db = join(folder, "rumo.db");

// A snapshot names the folder in which its commands run.
process.chdir("/");
const rumo = await createRumo({ catalog: PROGRAM_CATALOG, db });
const messages = [{ role: "user", content: "Pay." }];
const byUser: Record<string, object> = {};

for (const caller of Object.values(CALLERS)) {
  const loop = new AbortController();
  const tools = toolsThat(({ to }) => {
    if (to === "untold") loop.abort();
    if (to === "doubt") throw new Error("The line went dead.");
  });
  const { transfer, wire } = rumo.govern(tools, caller);
  await use(transfer, { to: "untold" }, { toolCallId: "call_untold", messages, abortSignal: loop.signal });
  byUser[caller.user] = {
    told: await use(transfer, { to: "told" }, { toolCallId: "call_told", messages }),
    waiting: await use(transfer, { to: "waiting" }, { toolCallId: "call_waiting", messages }),
    doubt: await use(wire, { to: "doubt" }, { toolCallId: "call_doubt", messages }),
  };
}

const { rumo_run } = rumo.planningTools({ user: "ana" });
const runs = {
  told: await use(rumo_run, { goal: "buy", input: { sku: "told" } }),
  waiting: await use(rumo_run, { goal: "return", input: { sku: "waiting" } }),
};
await rumo.close();

writeFileSync(answersFile, `${JSON.stringify({ at: Date.now(), byUser, runs }, undefined, 2)}\n`);
printStore(db);
rmSync(folder, { recursive: true });
