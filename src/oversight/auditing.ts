import { auditHead as headOf } from "../audit/checkpoint.js";
import { type Metrics, metrics as metricsOf } from "../audit/metrics.js";
import { type AuditReport, auditVerify as verify } from "../audit/verify.js";
import { periodOf } from "../learning/period.js";
import { RumoError } from "../model/diagnostic.js";
import type { Interval } from "../model/interval.js";
import type { Context } from "../operations/context.js";
import { type Identity, tenantOf } from "../operations/identity.js";
import type { Period } from "../operations/period.js";
import { describeLocation } from "../store/open.js";
import type { Store } from "../store/store.js";

export async function auditHead(context: Context, { tenant }: Identity): Promise<{ head: string }> {
  return { head: await headOf(await existingStore(context), tenant) };
}

export async function auditVerify(
  context: Context,
  { tenant, head }: Identity & { head?: string | undefined },
): Promise<AuditReport> {
  return verify(await existingStore(context), { tenant, head });
}

export async function metrics(
  context: Context,
  options: Identity & Period & { every?: Interval | undefined },
): Promise<Metrics> {
  const query = { ...periodOf(options), every: options.every };
  return metricsOf(await existingStore(context), tenantOf(options), query);
}

/** An absent journal must not pass for an empty one that is in order. */
export async function existingStore({ storage }: Context): Promise<Store> {
  const memory = await (storage.db === ":memory:" ? storage.memory() : storage.memoryIfAny());
  if (memory !== undefined) return memory.store;
  throw new RumoError("notFound", "NO_JOURNAL", `There is no journal at ${describeLocation(storage.db)}.`);
}
