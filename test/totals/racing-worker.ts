import type * as Library from "../../src/index.js";
import { type Order, type Payment, payInto, RULES } from "./racing-ledger.js";

/** A program that makes the payments it is sent, several at a time, and dies where it is told to. */

// The build starts many times sooner than the sources do.
const { createRumo, Refused }: typeof Library = await import(new URL("../../dist/index.js", import.meta.url).href);
const [db, ledger = ""] = process.argv.slice(2);
const AT_ONCE = 5;

const rumo = await createRumo({ db, catalog: RULES });
let death: Order["death"];

function reach(moment: string): void {
  if (death?.at === moment && --death.after === 0) process.kill(process.pid, "SIGKILL");
}

const handler = payInto(ledger, Refused, reach);
const tools = { pay: rumo.governFunction("pay", handler), tip: rumo.governFunction("tip", handler) };
rumo.subscribe(({ type }) => reach(type));

async function payEach(queue: Payment[], tool: Order["tool"]): Promise<void> {
  for (let payment = queue.shift(); payment !== undefined; payment = queue.shift()) {
    const result = await tools[tool](payment, { user: payment.id, scope: "chat" }).catch((error: unknown) => {
      if (payment.bounces && String(error).includes("No funds.")) return "refused";
      throw error;
    });
    const answer = typeof result === "string" ? result : result.rumo;
    process.send?.({ id: payment.id, answer });
    if (answer === "PAUSED") return;
  }
}

process.on("message", async (order: Order) => {
  death = order.death;
  await Promise.all([rumo.recover(), ...Array.from({ length: AT_ONCE }, () => payEach(order.payments, order.tool))]);
  process.send?.("done");
});
process.on("disconnect", () => process.exit());
process.send?.("ready");
