import { rulesBehind } from "../catalog/load.js";
import { sensitivityOf } from "../catalog/sensitivity.js";
import type { CompiledCatalog } from "../engines/compiled-catalog.js";
import { tallyOf } from "../engines/totals.js";
import { decodeValue } from "../model/codec.js";
import { RumoError } from "../model/diagnostic.js";
import { suggestion } from "../model/nearest.js";
import type { Total, TotalUse } from "../model/total.js";
import type { Context } from "../operations/context.js";
import { type Identity, tenantOf } from "../operations/identity.js";
import { windowEnd, windowStart } from "../planner/time/window.js";
import type { Threshold } from "../policy/decision.js";
import { compileExpression } from "../policy/expression.js";
import { ERASED, isoTime, MASKED, withoutAbsent } from "../runtime/view/values.js";
import type { Store } from "../store/store.js";

const USUAL_LIMIT = 20;
/** A total that is compared with a plain number, and with nothing that is worked out. */
const COMPARED =
  /(?<![-+*/%]\s*)\btotals\s*(?:\.\s*(\w+)|\[\s*["']([^"']*)["']\s*\])\s*[<>]=?\s*(\d+)(?![\w.]|\s*[-+*/%])/g;

export interface TotalReport extends Omit<Total, "readBy"> {
  /** The numbers that rules compare it with, lowest first. */
  thresholds: Omit<Threshold, "total">[];
  /** Fullest first. `clearsAt` is when all of it will have left the window. A sensitive sum has no `used`. */
  uses: { by?: string; used?: number; clearsAt?: string }[];
  more: boolean;
}

export async function listTotals(
  { catalogs, storage }: Context,
  options: Identity & { id?: string | undefined; limit?: number | undefined },
): Promise<{ totals: TotalReport[] }> {
  const { id, limit = USUAL_LIMIT } = options;
  const tenant = tenantOf(options);
  const { totals } = catalogs.inForce.catalog;
  const secrets = sensitivityOf(catalogs.inForce.catalog).facts;
  if (id !== undefined && !totals.has(id))
    throw new RumoError(
      "notFound",
      "UNKNOWN_TOTAL",
      `There is no total "${id}". ${suggestion(id, [...totals.keys()])}`,
    );
  const store = (await storage.memoryIfAny())?.store;
  const compared = thresholdsOf(catalogs.inForce, tenant);
  const reportOf = async ({ readBy: _, ...total }: Total): Promise<TotalReport> => {
    const uses = store === undefined ? [] : await usesOf(store, tenant, total, limit + 1, secrets);
    const thresholds = compared.flatMap(({ total: name, ...threshold }) => (name === total.id ? threshold : []));
    return withoutAbsent({ ...total, thresholds, uses: uses.slice(0, limit), more: uses.length > limit });
  };
  return {
    totals: await Promise.all([...totals.values()].filter((each) => (id ?? each.id) === each.id).map(reportOf)),
  };
}

function thresholdsOf({ catalog, policy }: CompiledCatalog, tenant: string): Threshold[] {
  const ofGuards = [...(rulesBehind(catalog)?.constraints.values() ?? [])].flatMap(({ value }) =>
    Array.from(
      value.expression.matchAll(COMPARED),
      ([, name, quoted, figure]): Threshold => ({
        total: name ?? quoted ?? "",
        figure: Number(figure),
        rule: value.id,
        effect: "deny",
      }),
    ),
  );
  return [...(policy.thresholds?.(tenant) ?? []), ...ofGuards].sort((a, b) => a.figure - b.figure);
}

async function usesOf(
  store: Store,
  tenant: string,
  total: Total,
  limit: number,
  secrets: ReadonlySet<string>,
): Promise<TotalReport["uses"]> {
  const summed = total.sum === undefined ? [] : compileExpression(total.sum).facts;
  const sumsSecrets = summed.some((name) => secrets.has(name));
  const secret = await store.tenantSecret(tenant);
  const fullest = await store.totals.fullest(tenant, total.id, windowStart(total, Date.now()), limit);
  return fullest.map(({ tally, used, lastAt, claims }) => {
    const claim = (claims === undefined ? [] : (decodeValue(claims) as TotalUse[])).find(
      (each) => tallyOf(secret, each) === tally,
    );
    const subject = claim?.sensitive ? MASKED : (claim?.by ?? ERASED);
    const endsAt = windowEnd(total, lastAt);
    return withoutAbsent({
      by: total.by === undefined ? undefined : subject,
      used: sumsSecrets || (claim?.sensitive && summed.length > 0) ? undefined : used,
      clearsAt: Number.isFinite(endsAt) ? isoTime(endsAt) : undefined,
    });
  });
}
