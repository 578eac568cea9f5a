import { OverloadedError } from "../../model/overloaded.js";
import type { Call } from "./route.js";

const MOST_STREAMS_PER_TENANT = 500;
export const KEEP_ALIVE_MS = 15_000;
export const REAUTHENTICATE_MS = 1000;

/** Counts a stream against its tenant's limit, or throws. Returns the way to give its place back. */
export function admitStream({ service: { openStreams }, caller: { tenant } }: Call): () => void {
  const count = (change: number): void => void openStreams.set(tenant, (openStreams.get(tenant) ?? 0) + change);
  if ((openStreams.get(tenant) ?? 0) >= MOST_STREAMS_PER_TENANT) {
    throw new OverloadedError("TOO_MANY_STREAMS", `The tenant has ${MOST_STREAMS_PER_TENANT} streams open.`, 5000);
  }
  count(1);
  return () => count(-1);
}

/** Admits a stream that only waits. It resolves once the reader has gone, its credential has, or the service stops. */
export function whileWelcome(call: Call): Promise<void> {
  const { service, context } = call;
  const { incoming, outgoing } = context.env;
  const release = admitStream(call);
  let timer: NodeJS.Timeout | undefined;
  return new Promise<void>((end) => {
    outgoing.once("close", end);
    timer = setInterval(() => {
      if (service.stopping || outgoing.destroyed) end();
      else service.authenticator.callerOf(incoming.headers).catch(() => end());
    }, REAUTHENTICATE_MS);
  }).finally(() => {
    clearInterval(timer);
    release();
  });
}
