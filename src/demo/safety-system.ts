import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const LATENCY_MS = {
  permits: 60,
  training: 300,
  risks: 300,
  compliance: 500,
  "internal-compliance": 700,
  release: 120,
} as const;

export type Endpoint = keyof typeof LATENCY_MS;

/** `hang` never answers and `error` answers 503; neither does the work. `lose-reply` does it, then never answers. */
export type Fault = "hang" | "error" | "lose-reply";

export interface Permit {
  id: string;
  employeeId: string;
  status: "DRAFT" | "APPROVED" | "RELEASED";
}

interface Reply {
  status: number;
  body: unknown;
}

const NOT_FOUND: Reply = { status: 404, body: { error: "Not found" } };
const UNTRAINED_EMPLOYEE = "E-13";

function initialPermits(): Map<string, Permit> {
  const permits: Permit[] = [
    { id: "WP-1001", employeeId: "E-7", status: "APPROVED" },
    { id: "WP-1002", employeeId: "E-8", status: "APPROVED" },
    { id: "WP-1003", employeeId: UNTRAINED_EMPLOYEE, status: "APPROVED" },
    { id: "WP-1004", employeeId: "E-7", status: "DRAFT" },
  ];
  return new Map(permits.map((permit) => [permit.id, permit]));
}

function routeOf({ method, url = "" }: IncomingMessage): { endpoint: Endpoint; id: string } | undefined {
  const [, name = "", id = "", action] = /^\/([a-z-]+)\/([\w-]+)(\/release)?$/.exec(url) ?? [];
  if (action !== undefined) return method === "POST" && name === "permits" ? { endpoint: "release", id } : undefined;
  const isRead = method === "GET" && name !== "release" && Object.hasOwn(LATENCY_MS, name);
  return isRead ? { endpoint: name as Endpoint, id } : undefined;
}

/** A small work permit system on loopback. It is naive on purpose: asked twice, it releases twice. */
export class SafetySystem {
  readonly permits = initialPermits();
  /** Set one to make an endpoint misbehave, and delete it to mend it. */
  readonly faults = new Map<Endpoint, Fault>();
  /** Every request that it understood, in order of arrival. */
  readonly calls: { endpoint: Endpoint; id: string }[] = [];
  /** The permit of every release that it carried out. */
  readonly releases: string[] = [];
  readonly #server = createServer((request, response) => void this.#handle(request, response));
  readonly #isSlow: boolean;

  private constructor(isSlow: boolean) {
    this.#isSlow = isSlow;
  }

  /** With `slow`, each endpoint takes about as long as the example's catalog says. */
  static async start(options: { port?: number; slow?: boolean } = {}): Promise<SafetySystem> {
    const system = new SafetySystem(options.slow ?? false);
    await once(system.#server.listen(options.port ?? 0, "127.0.0.1"), "listening");
    return system;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  releasesOf(permitId: string): number {
    return this.releases.filter((id) => id === permitId).length;
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    request.resume();
    const route = routeOf(request);
    const reply = route === undefined ? NOT_FOUND : await this.#serve(route.endpoint, route.id);
    if (reply === undefined) return;
    response.writeHead(reply.status, { "content-type": "application/json" }).end(JSON.stringify(reply.body));
  }

  async #serve(endpoint: Endpoint, id: string): Promise<Reply | undefined> {
    this.calls.push({ endpoint, id });
    const fault = this.faults.get(endpoint);
    if (fault === "hang") return undefined;
    if (fault === "error") return { status: 503, body: { error: "Unavailable" } };
    const reply = this.#work(endpoint, id);
    if (this.#isSlow) await sleep(LATENCY_MS[endpoint]);
    return fault === "lose-reply" ? undefined : reply;
  }

  #work(endpoint: Endpoint, id: string): Reply {
    if (endpoint === "training") return { status: 200, body: { valid: id !== UNTRAINED_EMPLOYEE } };
    const permit = this.permits.get(id);
    if (permit === undefined) return NOT_FOUND;
    if (endpoint === "release") {
      permit.status = "RELEASED";
      this.releases.push(id);
    }
    if (endpoint === "permits" || endpoint === "release") return { status: 200, body: { ...permit } };
    return { status: 200, body: endpoint === "risks" ? { controlled: true } : { ok: true } };
  }
}
