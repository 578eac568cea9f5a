import { outboundFetch } from "../../handlers/outbound-fetch.js";
import { showRun } from "../../store/load-run.js";
import { LISTED } from "../../store/operations/runs.js";
import { describeError } from "../observe/log.js";
import { linkTo, type Service } from "../service.js";
import { checkEndpoints, type Endpoint, endpointOf, tenantsWithWebhooks } from "./endpoints.js";
import { signedHeaders } from "./signature.js";

const KIND = "webhook";
const FORMAT = 1;
const TIMEOUT_MS = 10_000;
const LONGEST_PAUSE_MS = 3_600_000;
/** A wait is announced, and retried, for this long. */
const PATIENCE_MS = 86_400_000;
const MOST_AT_ONCE_PER_TENANT = 8;

/**
 * The journal is the outbox: a run that waits, with no record that this wait was announced, is due. So no crash
 * loses a message, and it does not matter which process drove the run. A delivered wait's record is `SENT`.
 */
const UNANNOUNCED = `SELECT tenant, run_id, position FROM runs r
  WHERE ${LISTED} AND status IN ('AWAITING_CONFIRMATION', 'WAITING_HUMAN', 'REQUIRES_REVIEW') AND updated_at > ?
  AND NOT EXISTS (SELECT 1 FROM records d
    WHERE d.tenant = r.tenant AND d.kind = '${KIND}' AND d.id = r.run_id || '_' || r.position AND d.body = ?)`;
const SENT = { format: FORMAT, sent: true };

interface Wait {
  tenant: string;
  run_id: string;
  position: number;
}

interface Attempts {
  format: number;
  count?: number;
  nextAt?: number;
}

/** Tells each tenant's receiver, at least once, when a run needs a person. */
export class Webhooks {
  private readonly service: Service;
  private readonly firstPauseMs: number;
  /** By tenant: one slow receiver holds up no other's. */
  private readonly sending = new Map<string, Promise<unknown>>();
  private readonly inFlight = new Set<AbortController>();
  private closed = false;

  constructor(service: Service, firstPauseMs: number) {
    checkEndpoints(service.context);
    this.service = service;
    this.firstPauseMs = firstPauseMs;
  }

  async sweep(): Promise<void> {
    const { store, context, log } = this.service;
    const tenants = tenantsWithWebhooks(context);
    if (tenants.length === 0) return;
    const given = [Date.now() - PATIENCE_MS, JSON.stringify(SENT)];
    const waits = await (tenants === "all"
      ? store.tables.select<Wait>(UNANNOUNCED, given)
      : store.tables.select<Wait>(`${UNANNOUNCED} AND tenant IN (?...)`, [...given, tenants]));

    for (const tenant of new Set(waits.map((wait) => wait.tenant))) {
      if (this.sending.has(tenant) || this.closed) continue;
      const own = waits.filter((wait) => wait.tenant === tenant);
      const sending = this.announceAll(tenant, own)
        .catch((error: unknown) => log.error({ tenant, error: describeError(error) }, "webhooks failed"))
        .finally(() => this.sending.delete(tenant));
      this.sending.set(tenant, sending);
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const controller of this.inFlight) controller.abort();
    await Promise.all(this.sending.values());
  }

  private async announceAll(tenant: string, waits: readonly Wait[]): Promise<void> {
    const endpoint = endpointOf(this.service.context, tenant);
    if (endpoint === undefined) return;
    for (let start = 0; start < waits.length && !this.closed; start += MOST_AT_ONCE_PER_TENANT) {
      const some = waits.slice(start, start + MOST_AT_ONCE_PER_TENANT);
      await Promise.all(some.map((wait) => this.announce(wait, endpoint)));
      await new Promise(setImmediate);
    }
  }

  private async announce({ tenant, run_id: runId, position }: Wait, endpoint: Endpoint): Promise<void> {
    const { store, log, prometheus } = this.service;
    const id = `${runId}_${position}`;
    const record = await store.getRecord<Attempts>(tenant, KIND, id);
    const { count = 0, nextAt = record === undefined ? 0 : Number.POSITIVE_INFINITY } = record?.body ?? {};
    if (Date.now() < nextAt) return;
    const putOff = (ms: number): Attempts => ({ format: FORMAT, count: count + 1, nextAt: Date.now() + ms });
    // Of several nodes, the one that stores this sends.
    if (!(await store.putRecord(tenant, KIND, id, putOff(TIMEOUT_MS * 1.5), record?.revision ?? 0))) return;

    const body = await this.messageFor(tenant, runId);
    if (body === undefined) return;
    const status = await this.post(endpoint, id, body);
    const delivered = status !== undefined && status >= 200 && status < 300;
    const pauseMs = Math.min(LONGEST_PAUSE_MS, this.firstPauseMs * 2 ** count);
    await store.putRecord(tenant, KIND, id, delivered ? SENT : putOff(pauseMs));
    prometheus.of(tenant).webhooks.inc({ outcome: delivered ? "delivered" : "failed" });
    if (!delivered) log.warn({ tenant, runId, status, attempt: count + 1 }, "webhook not delivered");
  }

  /** It holds no value of any fact: the receiver reads the run with a credential of its own. */
  private async messageFor(tenant: string, runId: string): Promise<string | undefined> {
    const run = await showRun(this.service.store, { tenant, runId });
    if (!["AWAITING_CONFIRMATION", "WAITING_HUMAN", "REQUIRES_REVIEW"].includes(run.status)) return undefined;
    const { status, goalId, user, updatedAt, confirmation, questions = [] } = run;
    const roles = [...new Set([...(confirmation?.roles ?? []), ...questions.flatMap(({ role }) => role ?? [])])];
    const data = { tenant, runId, goalId, user, status, roles, url: linkTo(this.service, runId) };
    return JSON.stringify({ type: "run.waiting", timestamp: updatedAt, data });
  }

  /** The reply's status, or nothing if there was none. */
  private async post({ url, key }: Endpoint, id: string, body: string): Promise<number | undefined> {
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), this.closed ? 0 : TIMEOUT_MS);
    this.inFlight.add(controller);
    try {
      const headers = { "content-type": "application/json", ...signedHeaders(key, id, body, Date.now()) };
      const reply = await outboundFetch(url, { method: "POST", headers, body, signal: controller.signal });
      await reply.body?.cancel();
      return reply.status;
    } catch {
      return undefined;
    } finally {
      clearTimeout(timer);
      this.inFlight.delete(controller);
    }
  }
}
