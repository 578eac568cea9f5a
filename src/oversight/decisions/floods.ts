import type { Flood } from "../../model/decision.js";
import { DENIALS_IN_A_FLOOD, FLOOD_WINDOW_MS } from "../../runs/denials/allowance.js";
import type { Store } from "../../store/store.js";
import type { DecisionFilter } from "./index-query.js";

/** So that looking costs the same however large the flood. */
const MOST_COUNTED = 20_000;
const MOST_FLOODS = 100;

const STORED = `SELECT requester, COUNT(*) AS denials FROM (
    SELECT requester FROM decisions WHERE tenant = ? AND approver = '' AND decision = 'DENIED' AND at >= ?
    ORDER BY at DESC LIMIT ${MOST_COUNTED}) AS latest
  GROUP BY requester HAVING COUNT(*) >= ${DENIALS_IN_A_FLOOD}`;
const FOLDED =
  "SELECT requester, since, seen, folded FROM denial_counts WHERE tenant = ? AND folded > 0 AND last_at >= ?";

type Counted = { requester: string; since: number; seen: number; folded: number };

export function floodsOfLastHour(store: Store, tenant: string): Promise<Flood[]> {
  return floodsIn(store, { tenant, since: Date.now() - FLOOD_WINDOW_MS });
}

/** The floods of the last hour, and those whose count is not yet all in the journal. */
export async function floodsIn(
  { tables }: Store,
  { tenant, requester, since = 0 }: Pick<DecisionFilter, "tenant" | "requester" | "since">,
): Promise<Flood[]> {
  const hourAgo = Date.now() - FLOOD_WINDOW_MS;
  const [own, whose] = requester === undefined ? ["", []] : [" AND requester = ?", [requester]];
  const [stored, counted] = await Promise.all([
    tables.select<{ requester: string; denials: number }>(STORED, [tenant, hourAgo]),
    tables.select<Counted>(`${FOLDED}${own} ORDER BY last_at DESC LIMIT ${MOST_FLOODS}`, [tenant, since, ...whose]),
  ]);
  const floods = new Map<string, Flood>();
  for (const { requester: user, denials } of stored) {
    if (user === (requester ?? user)) floods.set(user, { user, denials, folded: 0 });
  }
  for (const { requester: user, since: began, seen, folded } of counted) {
    floods.set(user, { user, denials: Math.max(floods.get(user)?.denials ?? 0, began >= hourAgo ? seen : 0), folded });
  }
  return [...floods.values()].sort((a, b) => b.denials - a.denials);
}
