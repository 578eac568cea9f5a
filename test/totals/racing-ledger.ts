import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

export const CAP = 8000;

/** A payment is under a cap for its payee. A tip is under no total. */
export const RULES = {
  tools: { pay: {}, tip: {} },
  totals: [{ id: "paid", of: ["pay"], sum: "facts.input.cents", by: "facts.input.to", withinMs: 86_400_000 }],
  policies: [
    {
      text: `permit (principal, action, resource);
        forbid (principal, action == Action::"pay", resource) when { context.totals.paid > ${CAP} };`,
    },
  ],
};

export interface Payment {
  /** Its requester's name too, which tells its run. */
  id: string;
  to: string;
  cents: number;
  /** The bank refuses it. */
  bounces?: boolean;
}

/** What a worker is told to do. */
export interface Order {
  tool: "pay" | "tip";
  payments: Payment[];
  /** It kills itself when it has so often come to this stage of a payment, or heard of this event. */
  death?: { at: string; after: number } | undefined;
}

export interface Line extends Payment {
  stage: "sent" | "applied" | "refused";
}

/** The bank. It notes all that reaches it in one file, which Rumo knows nothing of. */
export function payInto(
  ledger: string,
  Refusal: new (message: string) => Error,
  reach: (stage: Line["stage"]) => void = () => undefined,
): (payment: Payment) => Promise<string> {
  return async (payment) => {
    const note = (stage: Line["stage"]): void => {
      appendFileSync(ledger, `${JSON.stringify({ ...payment, stage })}\n`);
      reach(stage);
    };
    note("sent");
    await sleep(payment.cents % 8);
    note(payment.bounces ? "refused" : "applied");
    if (payment.bounces) throw new Refusal("No funds.");
    return "paid";
  };
}

export function linesOf(ledger: string): Line[] {
  const lines = existsSync(ledger) ? readFileSync(ledger, "utf8").split("\n") : [];
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}
