import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createRumo, type Rumo } from "../../src/index.js";
import { tempProject } from "../support/cli.js";

/** These are harmless unless `HOSTILE` or `HANGS` is set. */
const HANDLERS = `import { appendFileSync } from "node:fs";
  import { setTimeout as sleep } from "node:timers/promises";
  const note = (what) => appendFileSync(new URL("calls.txt", import.meta.url), what + "\\n");
  export const pay = () => note("paid");
  export const refund = () => note("refunded");
  export const poison = () => (process.env.HOSTILE ? process.exit(9) : process.env.HANGS && new Promise(() => {}));
  export const slow = () => sleep(process.env.HOSTILE ? 1000 : 0);`;

const run = (name: string): object => ({ module: `./handlers.mjs#${name}` });

/** A project in which the goal `poison` pays and then ends its process, and `slow` is a read that outlasts that. */
export function crashingProject() {
  const cwd = tempProject({
    "handlers.mjs": HANDLERS,
    "rumo.json": {
      capabilities: [
        { id: "pay", effect: "write", provides: ["paid"], compensation: "refund", run: run("pay") },
        { id: "refund", effect: "write", run: run("refund") },
        { id: "poison", effect: "read", requires: ["paid"], provides: ["poisoned"], run: run("poison") },
        { id: "slow", effect: "read", provides: ["seen"], run: run("slow") },
        {
          id: "poll",
          provides: ["ready"],
          poll: { while: "true", everyMs: 200, forMs: 3_600_000 },
          run: { expr: "1" },
        },
        { id: "look", effect: "read", provides: ["state"], run: { expr: "1" } },
        { id: "fatal", effect: "write", idempotent: true, provides: ["sent"], run: run("poison") },
      ],
      constraints: [{ id: "known", before: "fatal", expression: "facts.state == 1" }],
      goals: [
        { id: "poll", achieve: ["ready"] },
        { id: "fatal", achieve: ["sent"] },
        { id: "poison", achieve: ["poisoned"] },
        { id: "slow", achieve: ["seen"] },
      ],
      policies: [{ text: "permit (principal, action, resource);" }],
    },
  });
  const log = join(cwd, "calls.txt");
  return {
    cwd,
    calls: (): string[] => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []),
    async open(options: Parameters<typeof createRumo>[0]): Promise<Rumo> {
      const rumo = await createRumo({ catalog: join(cwd, "rumo.json"), ...options });
      onTestFinished(() => rumo.close());
      return rumo;
    },
  };
}
