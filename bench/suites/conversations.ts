// Governed writes of an AI SDK tool that does nothing, on disk: how many a second, how large, and in long conversations.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createRumo } from "../../dist/index.js";
import { median } from "../runs/measure.js";

const WRITES = 20_000;
const AT_ONCE = 100;
const WARM_UP = 1000;
const CALLS = 3000;

// Beside the project, not in the system's temporary folder, which may be held in memory.
const folder = mkdtempSync(fileURLToPath(new URL("../node_modules/.calls-", import.meta.url)));
let made = 0;

/** Each turn is a question, an earlier write of the same tool, its result and a reply. */
function conversationOf(length: number): object[] {
  return Array.from({ length }, (_, index) => {
    const call = { toolCallId: `earlier_${index >> 2}`, toolName: "pay" };
    return [
      { role: "user", content: "Pay the next invoice, please." },
      { role: "assistant", content: [{ type: "tool-call", ...call, input: { to: "printer", invoice: -index } }] },
      { role: "tool", content: [{ type: "tool-result", ...call, output: { type: "json", value: { ok: true } } }] },
      { role: "assistant", content: [{ type: "text", text: "It is paid." }] },
    ][index % 4];
  });
}

async function payer(db: string): Promise<{ pay(messages: object[]): Promise<void>; close(): Promise<void> }> {
  const rumo = await createRumo({ db, catalog: { policies: [{ text: "permit (principal, action, resource);" }] } });
  const tools = rumo.govern({ pay: { execute: async () => ({ ok: true }) } } as never, { user: "ana", scope: "bench" });
  const { execute } = (tools as Record<string, { execute(input: object, options: object): Promise<{ ok?: true }> }>)
    .pay;
  return {
    async pay(messages) {
      const result = await execute({ to: "printer", invoice: ++made }, { toolCallId: `call_${made}`, messages });
      if (!result.ok) throw new Error(`It was not paid: ${JSON.stringify(result)}`);
    },
    close: () => rumo.close(),
  };
}

async function throughput(): Promise<void> {
  const db = join(folder, "many.db");
  const { pay, close } = await payer(db);
  const messages = conversationOf(1);
  const start = performance.now();
  const lane = async (): Promise<void> => {
    for (let turn = 0; turn < WRITES / AT_ONCE; turn++) await pay(messages);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  const rate = (WRITES * 1000) / (performance.now() - start);
  await close();
  console.log(
    `${AT_ONCE} at once: ${rate.toFixed(0)} writes a second, of ${(statSync(db).size / WRITES).toFixed(0)} bytes each.`,
  );
}

async function byLength(): Promise<void> {
  const { pay, close } = await payer(join(folder, "long.db"));
  const sides = [10, 1000].map((length) => ({ length, messages: conversationOf(length), times: [] as number[] }));
  for (let index = -WARM_UP; index < CALLS; index++) {
    for (const { messages, times } of sides) {
      const start = performance.now();
      await pay(messages);
      if (index >= 0) times.push(performance.now() - start);
    }
  }
  await close();
  const shortMs = median(sides[0].times);
  console.log("\n| One call, among messages | Median µs | Ratio |\n|--:|--:|--:|");
  for (const { length, times } of sides)
    console.log(`| ${length} | ${(median(times) * 1000).toFixed(0)} | ${(median(times) / shortMs).toFixed(2)}× |`);
}

try {
  await throughput();
  await byLength();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
