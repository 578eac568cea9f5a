import { CallError } from "../../../../src/handlers/call-error.js";
import {
  type HttpRequest,
  type RawReply,
  type SendOptions,
  Transport,
} from "../../../../src/handlers/http/transport.js";
import { replace } from "../machine/virtual-time.js";
import type { Stage } from "../stage.js";
import type { Bank, WriteRequest } from "./bank.js";
import { TIMEOUT_MS } from "./catalog.js";

/** Longer than a commit takes, so a read that follows a wait reaches the bank after the wait's end is heard of. */
const LEAST_LATENCY_MS = 6;
const GATEWAY_STATUSES = [499, 502, 503, 504];
const CAPABILITY_AT: Record<string, string> = { "/pay": "pay", "/notify": "notify" };

export const WRITE_FAULTS = [
  "status before the effect",
  "status after the effect",
  "status, and a late effect",
  "connection lost after the effect",
  "time-out, and a late effect",
  "throttled",
  "conflict",
  "refused",
] as const;

/** One request, as the proxy holds it. */
interface Exchange {
  reply(status: number, body?: unknown, headers?: Record<string, string>): void;
  hangUp(): void;
  isAwaited(): boolean;
}

/** What lies between the nodes and the bank. Rumo's HTTP handler builds each request and reads each reply. */
export class Gateway {
  constructor(
    private readonly stage: Stage,
    private readonly bank: Bank,
    /** Hears of each request as it leaves a node. */
    private readonly onSent: (write: WriteRequest | undefined) => void,
  ) {}

  install(): () => void {
    return replace(Transport.prototype, { send: this.send.bind(this) });
  }

  private send(request: HttpRequest, { signal, onSend }: SendOptions): Promise<RawReply> {
    const { time } = this.stage;
    const { process } = time;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      onSend?.();
      let answered = false;
      const end = (settle: () => void): void => {
        answered = true;
        time.after(this.latency(), settle, process);
      };
      const lost = {
        class: "NETWORK",
        message: "The connection failed",
        delivery: "unknown",
        transient: true,
      } as const;
      signal.addEventListener("abort", () => reject(new CallError(lost)));
      const exchange: Exchange = {
        reply(status, body = {}, more = {}) {
          const headers = { "content-type": "application/json", ...more };
          end(() => resolve({ status, headers, body: Buffer.from(JSON.stringify(body)) }));
        },
        hangUp: () => end(() => reject(new CallError(lost))),
        isAwaited: () => !answered && !signal.aborted && process?.alive === true,
      };
      const write = request.method === "GET" ? undefined : this.writeIn(request, exchange);
      if (write !== undefined) this.bank.underWay.add(write);
      time.after(this.latency(), () =>
        write ? this.passWrite(write, exchange) : this.passRead(request.url, exchange),
      );
      this.onSent(write);
    });
  }

  private writeIn({ url, headers, body }: HttpRequest, { isAwaited }: Exchange): WriteRequest {
    const path = url.pathname;
    const capabilityId = CAPABILITY_AT[path] ?? "pay.undo";
    const sentAt = this.stage.time.now;
    return {
      ...JSON.parse(new TextDecoder().decode(body)),
      capabilityId,
      path,
      key: headers["idempotency-key"],
      sentAt,
      isAwaited,
    };
  }

  private passRead(url: URL, { reply }: Exchange): void {
    const { faults, random, time, note } = this.stage;
    if (faults.strikes("read")) {
      note("read failed", url.pathname);
      reply(random.pick(GATEWAY_STATUSES));
      return;
    }
    const body = this.bank.read(url);
    note("read", [url.pathname, body]);
    // While one run is being screened, another can overtake it.
    const slowMs = url.pathname === "/screening" ? random.pick([0, 0, 150, 300]) : 0;
    time.after(slowMs, () => reply(200, body));
  }

  private passWrite(write: WriteRequest, { reply, hangUp }: Exchange): void {
    const { faults, random, note } = this.stage;
    const fault = faults.strikes("proxy") ? random.pick(WRITE_FAULTS) : undefined;
    const status = random.pick(GATEWAY_STATUSES);
    const soon = random.between(1, 60);
    const late = TIMEOUT_MS + random.between(1, 500);
    const turnAway = (refusal: number, headers?: Record<string, string>): void => {
      this.bank.underWay.delete(write);
      reply(refusal, {}, headers);
    };
    if (fault !== undefined) note(`write met ${fault}`, [write.ticket, write.orderId, write.path]);
    if (fault?.startsWith("status")) note(`proxy answered ${status}`);

    if (fault === undefined) this.bank.write(write, soon, reply);
    else if (fault === "status before the effect") turnAway(status);
    else if (fault === "status after the effect") this.bank.write(write, soon, () => reply(status));
    else if (fault === "connection lost after the effect") this.bank.write(write, soon, hangUp);
    else if (fault === "time-out, and a late effect") this.bank.write(write, late, reply);
    else if (fault === "throttled") turnAway(429, { "retry-after": String(random.between(0, 2)) });
    else if (fault === "conflict") turnAway(409);
    else if (fault === "refused") turnAway(422);
    else {
      reply(status);
      this.bank.write(write, late, () => undefined);
    }
  }

  private latency(): number {
    return LEAST_LATENCY_MS + this.stage.random.between(0, 10);
  }
}
