import http from "node:http";
import https from "node:https";
import type { Socket } from "node:net";
import { CallError, unusable } from "../call-error.js";
import { networkClassOf } from "../classify.js";

/** Under the five seconds after which many servers close an idle connection. */
const IDLE_MS = 4000;

export interface HttpRequest {
  method: string;
  url: URL;
  /** Names in lower case. */
  headers: Readonly<Record<string, string>>;
  body?: Buffer;
}

export interface RawReply {
  status: number;
  headers: Readonly<Record<string, string>>;
  /** Still compressed. A body that could not be read leaves the status standing. */
  body: Buffer | CallError;
}

export interface SendOptions {
  signal: AbortSignal;
  maxBytes: number;
  /** A server may be closing an idle connection just as it is reused, which would put a write in doubt for nothing. */
  newConnection: boolean;
  /** Called once connected, before the first byte of the request leaves. */
  onSend?: () => void;
}

/** Sends a request exactly once. Nothing is written until the connection stands, so `unsent` is certain. */
export class Transport {
  readonly #agents = new Map<string, http.Agent>();

  send(request: HttpRequest, options: SendOptions): Promise<RawReply> {
    return new Promise((resolve, reject) => {
      options.signal.throwIfAborted();
      const outgoing = this.#open(request, options.newConnection);
      const abort = (): void => void outgoing.destroy(options.signal.reason);
      options.signal.addEventListener("abort", abort);
      let sent = false;
      let answered = false;
      const fail = (error: unknown): void => {
        if (!answered) reject(connectionFailure(error, sent));
      };

      outgoing.on("error", fail);
      outgoing.on("close", () => {
        options.signal.removeEventListener("abort", abort);
        fail({ code: "ECONNRESET" });
      });
      outgoing.on("response", (incoming) => {
        answered = true;
        readReply(incoming, options.maxBytes, resolve);
      });
      outgoing.on("socket", (socket) => {
        whenConnected(socket, outgoing.reusedSocket, () => {
          if (options.signal.aborted) return;
          options.onSend?.();
          sent = true;
          outgoing.end(request.body);
        });
      });
    });
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
    this.#agents.clear();
  }

  #open({ method, url, headers, body }: HttpRequest, newConnection: boolean): http.ClientRequest {
    const client = url.protocol === "https:" ? https : http;
    const key = `${url.protocol}${newConnection}`;
    let agent = this.#agents.get(key);
    if (agent === undefined) {
      agent = new client.Agent(newConnection ? { keepAlive: false } : { keepAlive: true, timeout: IDLE_MS });
      this.#agents.set(key, agent);
    }
    const length = body === undefined ? {} : { "content-length": body.length };
    return client.request(url, { method, agent, headers: { ...headers, ...length } });
  }
}

function whenConnected(socket: Socket, reused: boolean, send: () => void): void {
  if (reused) send();
  else if ("encrypted" in socket) socket.once("secureConnect", send);
  else if (socket.connecting) socket.once("connect", send);
  else send();
}

function readReply(incoming: http.IncomingMessage, maxBytes: number, done: (reply: RawReply) => void): void {
  const headers = Object.fromEntries(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]));
  const finish = (body: RawReply["body"]): void => done({ status: incoming.statusCode ?? 0, headers, body });
  const chunks: Buffer[] = [];
  let size = 0;
  incoming.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= maxBytes) return void chunks.push(chunk);
    finish(tooLarge());
    incoming.destroy();
  });
  incoming.on("end", () => finish(Buffer.concat(chunks)));
  incoming.on("error", (error) => finish(connectionFailure(error, true)));
}

export function tooLarge(): CallError {
  return unusable("The reply is over the size limit (maxResponseBytes)");
}

/** Quotes only the code: the system's own message names the host and its address, which may come from `env`. */
function connectionFailure(error: unknown, sent: boolean): CallError {
  const { code, name } = error as NodeJS.ErrnoException;
  const cause = typeof code === "string" ? code : name;
  const networkClass = networkClassOf(error);
  return new CallError({
    class: networkClass ?? "NETWORK",
    message: sent ? `The connection failed before a whole reply came (${cause})` : `Could not connect (${cause})`,
    delivery: sent ? "unknown" : "unsent",
    // A bad certificate will be as bad next time.
    transient: sent || networkClass !== undefined,
  });
}
