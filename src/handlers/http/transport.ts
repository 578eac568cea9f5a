import type http from "node:http";
import type https from "node:https";
import type { Socket } from "node:net";
import { CallError, unusable } from "../call-error.js";
import { networkClassOf, statusFailure } from "../classify.js";
import { proxyFor } from "./proxy.js";

/** Under the five seconds after which many servers close an idle connection. */
const IDLE_MS = 4000;
/** Firewalls forget a connection that stays silent for a few minutes, and the reply to a slow call with it. */
const PROBE_AFTER_MS = 60_000;
const PROXY_AUTHENTICATION = 407;
export const BODY_METHODS = new Set(["POST", "PUT", "PATCH"]);

export interface HttpRequest {
  method: string;
  url: URL;
  /** Names in lower case. */
  headers: Readonly<Record<string, string>>;
  body?: Uint8Array;
}

export interface RawReply {
  status: number;
  headers: Readonly<Record<string, string>>;
  /** Still compressed. A body that could not be read leaves the status standing. */
  body: Buffer | CallError;
}

export interface SendOptions {
  signal: AbortSignal;
  /** A server may be closing an idle connection just as it is reused, which would put a write in doubt for nothing. */
  newConnection: boolean;
  /** Called once connected, before the first byte of the request leaves. */
  onSend?: () => void;
}

/** Sends a request exactly once. Nothing is written until the connection stands, so `unsent` is certain. */
export class Transport {
  readonly #agents = new Map<string, http.Agent>();

  async send(request: HttpRequest, options: SendOptions & { maxBytes: number }): Promise<RawReply> {
    const incoming = await this.open(request, options);
    return {
      status: incoming.statusCode ?? 0,
      headers: headersOf(incoming),
      body: await bodyOf(incoming, options.maxBytes),
    };
  }

  /** Resolves once the reply's headers have come. */
  async open({ method, url, headers, body }: HttpRequest, options: SendOptions): Promise<http.IncomingMessage> {
    const { signal } = options;
    const proxy = proxyFor(url);
    const agent = proxy === undefined ? this.#directAgent(url, options.newConnection) : await proxyAgent(proxy, url);
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      // Through a proxy, Node would send a POST with no body in chunks, which some servers refuse.
      const length = body === undefined && !BODY_METHODS.has(method) ? {} : { "content-length": body?.length ?? 0 };
      const outgoing = clientFor(url).request(url, { method, agent, headers: { ...headers, ...length } });
      const abort = (): void => {
        outgoing.destroy(signal.reason);
        if (proxy !== undefined) agent.destroy();
      };
      signal.addEventListener("abort", abort);
      let sent = false;
      const fail = (error: unknown): void => reject(connectionFailure(error, sent, proxy !== undefined));
      const refuse = (status: number): void => {
        reject(proxyRefusal(status));
        outgoing.destroy();
      };

      outgoing.on("error", fail);
      outgoing.on("close", () => {
        signal.removeEventListener("abort", abort);
        fail({ code: "ECONNRESET" });
      });
      // Only a tunnel's answer has a status. The agent would pass its refusal off as the service's reply.
      outgoing.on("proxyConnect", ({ statusCode = 200 }: { statusCode?: number }) => {
        if (statusCode !== 200) refuse(statusCode);
      });
      outgoing.on("response", (incoming) => {
        if (proxy !== undefined && incoming.statusCode === PROXY_AUTHENTICATION) refuse(PROXY_AUTHENTICATION);
        else resolve(incoming);
      });
      outgoing.on("socket", (socket) => {
        whenConnected(socket, outgoing.reusedSocket, () => {
          if (signal.aborted) return;
          options.onSend?.();
          sent = true;
          socket.setKeepAlive(true, PROBE_AFTER_MS);
          outgoing.end(body);
        });
      });
    });
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
    this.#agents.clear();
  }

  #directAgent(url: URL, newConnection: boolean): http.Agent {
    const key = `${url.protocol}${newConnection}`;
    let agent = this.#agents.get(key);
    if (agent === undefined) {
      agent = new (clientFor(url).Agent)(newConnection ? { keepAlive: false } : { keepAlive: true, timeout: IDLE_MS });
      this.#agents.set(key, agent);
    }
    return agent;
  }
}

function clientFor(url: URL): typeof http | typeof https {
  return process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http");
}

/** An agent for one request. Destroying it also ends a wait for the proxy, which destroying the request does not. */
async function proxyAgent(proxy: URL, url: URL): Promise<http.Agent> {
  const controller = new AbortController();
  const options = { signal: controller.signal };
  const agent =
    url.protocol === "https:"
      ? new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, options)
      : new (await import("http-proxy-agent")).HttpProxyAgent(proxy, options);
  agent.destroy = () => controller.abort();
  return agent;
}

function whenConnected(socket: Socket, reused: boolean, send: () => void): void {
  if (reused) send();
  else if ("encrypted" in socket) socket.once("secureConnect", send);
  else if (socket.connecting) socket.once("connect", send);
  else send();
}

export function headersOf(incoming: http.IncomingMessage): Record<string, string> {
  return Object.fromEntries(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]));
}

async function bodyOf(incoming: http.IncomingMessage, maxBytes: number): Promise<RawReply["body"]> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of incoming as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) return tooLarge();
      chunks.push(chunk);
    }
  } catch (error) {
    return connectionFailure(error, true);
  }
  return Buffer.concat(chunks);
}

export function tooLarge(): CallError {
  return unusable("The reply is over the size limit (maxResponseBytes)");
}

/** Quotes only the code: the system's own message names the host and its address, which may come from `env`. */
export function connectionFailure(error: unknown, sent: boolean, proxied = false): CallError {
  const { code, name } = error as NodeJS.ErrnoException;
  const cause = typeof code === "string" ? code : name;
  const networkClass = networkClassOf(error);
  const unconnected = `Could not connect${proxied ? " through the proxy" : ""} (${cause})`;
  return new CallError({
    class: networkClass ?? "NETWORK",
    message: sent ? `The connection failed before a whole reply came (${cause})` : unconnected,
    delivery: sent ? "unknown" : "unsent",
    // A bad certificate will be as bad next time. The error of a proxy that hangs up has no code.
    transient: sent || networkClass !== undefined || (proxied && typeof code !== "string"),
  });
}

/** It has no `status`, which would be taken for the service's. */
function proxyRefusal(status: number): CallError {
  return new CallError({
    class: status === PROXY_AUTHENTICATION ? "AUTHORIZATION_ERROR" : "NETWORK",
    message: `The proxy did not pass the request on (HTTP ${status})`,
    delivery: "unsent",
    transient: statusFailure(status, "").transient,
  });
}
