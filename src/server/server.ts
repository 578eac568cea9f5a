import { createServer, type Server as HttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf, RumoError } from "../model/diagnostic.js";
import { createApp } from "./app.js";
import { errorReply, HttpError } from "./http/errors.js";
import type { ServerOptions } from "./options.js";
import { openService, type Service } from "./service.js";
import { startUpkeep } from "./upkeep.js";

/** How long requests under way may take to end, once the server stops. */
const GRACE_MS = 10_000;
const IDLE_SWEEP_MS = 25;
const TIMEOUTS = { headersTimeout: 10_000, requestTimeout: 30_000, keepAliveTimeout: 65_000 };

export interface Server {
  /** Where it listens. */
  readonly url: string;
  readonly service: Service;
  /** Takes no more requests, lets those under way and writes in flight end, and leaves the other runs resumable. */
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<Server> {
  const { host = "127.0.0.1", port = 0 } = options;
  const publicUrl = options.publicUrl === undefined ? undefined : checkedPublicUrl(options.publicUrl);
  const service = await openService(options);
  const listener = getRequestListener(createApp(service, options).fetch, {
    errorHandler: () =>
      errorReply(new HttpError(400, "INVALID_REQUEST", "The request's URL or Host is not valid.")).toResponse(),
    // Handlers share this process, and must find `Request` and `Response` as Node made them.
    overrideGlobalObjects: false,
  });
  const http = createServer({ ...TIMEOUTS, connectionsCheckingInterval: 5000 }, listener);
  let stopUpkeep: (() => Promise<void>) | undefined;

  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= stop(service, http, stopUpkeep);
    return closing;
  };
  try {
    const url = await listen(http, host, port);
    service.publicUrl = publicUrl ?? url;
    stopUpkeep = await startUpkeep(service, options);
    service.log.info({ url }, "listening");
    return { url, service, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function listen(http: HttpServer, host: string, port: number): Promise<string> {
  return new Promise((resolve, reject) => {
    http.once("error", (error) => {
      const message = `Cannot listen on ${host}, port ${port}: ${messageOf(error)}`;
      reject(new RumoError("unavailable", "CANNOT_LISTEN", message));
    });
    http.listen({ host, port, backlog: 4096 }, () => {
      const name = host.includes(":") ? `[${host}]` : host;
      resolve(`http://${name}:${(http.address() as AddressInfo).port}`);
    });
  });
}

async function stop(service: Service, http: HttpServer, stopUpkeep?: () => Promise<void>): Promise<void> {
  service.stopping = true;
  void service.watcher.close();
  const drained = drain(http);
  await service.conductor.close();
  // An analysis may have minutes to go. Closing the scanner ends it, once no request awaits a scan.
  await Promise.all([stopUpkeep?.(), drained.then(() => service.scanner.close())]);
  // The engine first: the ledger must hear of what the last writes spent, while the store is still open.
  await (await service.context.engines.local()).close();
  await service.planners.close();
  await service.ledger.sync().catch(() => service.log.error("the last spending could not be stored"));
  await service.rumo.close();
  service.log.info("stopped");
}

async function drain(http: HttpServer): Promise<void> {
  const sweep = setInterval(() => http.closeIdleConnections(), IDLE_SWEEP_MS);
  const deadline = setTimeout(() => http.closeAllConnections(), GRACE_MS);
  await new Promise((resolve) => http.close(resolve));
  clearInterval(sweep);
  clearTimeout(deadline);
}

function checkedPublicUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url === undefined || !/^https?:$/.test(url.protocol) || url.href !== url.origin + url.pathname) {
    const message = "The public URL must be an http or https URL, with no user, query or fragment.";
    throw new RumoError("invalid", "INVALID_OPTION", message);
  }
  return url.href.replace(/\/+$/, "");
}
