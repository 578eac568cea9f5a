import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { type LoopbackAnswer, type LoopbackReply, type RecordedRequest, startLoopback } from "../support/loopback.js";

/** Stands between Rumo and a service. `pass` lets the service handle the request. */
export type Fault = (request: RecordedRequest, pass: () => LoopbackReply) => LoopbackAnswer | Promise<LoopbackAnswer>;

export interface Service {
  url: string;
  requests: RecordedRequest[];
  fault: Fault | undefined;
  /** Such as `POST /holds`, in order of arrival. */
  writes(): string[];
}

export function examplePath(example: string, file = "rumo.yaml"): string {
  return fileURLToPath(new URL(`../../examples/${example}/${file}`, import.meta.url));
}

/** Serves one of the examples' services until the test ends. */
export async function host(system: { handle(request: RecordedRequest): LoopbackReply }): Promise<Service> {
  const { url, requests, close } = await startLoopback((request) => {
    const pass = (): LoopbackReply => system.handle(request);
    return service.fault?.(request, pass) ?? pass();
  });
  onTestFinished(close);
  const writes = (): string[] =>
    requests.filter(({ method }) => method !== "GET").map(({ method, path }) => `${method} ${path}`);
  const service: Service = { url, requests, fault: undefined, writes };
  return service;
}

/** Applies a fault to the first `times` requests that match. */
export function on(route: RegExp, fault: Fault, times = Number.POSITIVE_INFINITY): Fault {
  let left = times;
  return (request, pass) =>
    route.test(`${request.method} ${request.path}`) && left-- > 0 ? fault(request, pass) : pass();
}

export const unavailable: Fault = () => ({ status: 503 });

export const replyLost: Fault = (_, pass) => {
  pass();
  return "reset";
};
