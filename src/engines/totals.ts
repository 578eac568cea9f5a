import { keyedDigest } from "../model/digest.js";
import type { Claim, TotalQuestion } from "../model/total.js";
import type { Command, Count, Input } from "../runtime/protocol.js";
import type { TallyChange, TallyQuestion } from "../store/rule-memory.js";
import type { Store } from "../store/store.js";

/** Keyed, so that the store never holds a customer's id, and erasure has nothing to remove. */
export function tallyOf(tenantSecret: string, { id, by }: Pick<Claim, "id" | "by">): string {
  return keyedDigest(tenantSecret, JSON.stringify(["total", id, by]));
}

export function tallyQuestions(tenantSecret: string, questions: readonly TotalQuestion[]): TallyQuestion[] {
  return questions.map((asked) => ({
    tally: tallyOf(tenantSecret, asked),
    from: asked.from,
    inDetail: asked.inDetail,
  }));
}

export function tallyChanges(tenantSecret: string, counts: readonly Count[]): TallyChange[] {
  return counts.map(({ claims, ...write }) => ({
    ...write,
    entries: claims.map((claim) => ({ tally: tallyOf(tenantSecret, claim), total: claim.id, amount: claim.adds })),
  }));
}

/** With no store, nothing has been written yet. */
export async function answerRecall(
  { ticket, questions }: Extract<Command, { type: "recall" }>,
  tenant: string,
  store: Store | undefined,
): Promise<Input> {
  const standings = await store?.totals.standings(tallyQuestions(await store.tenantSecret(tenant), questions));
  return { type: "recalled", ticket, standings: standings ?? questions.map(() => ({ used: 0 })) };
}
