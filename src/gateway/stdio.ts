import { setTimeout as sleep } from "node:timers/promises";
import { CLIENT_CAPABILITIES_META_KEY, type JSONRPCMessage, type Server } from "@modelcontextprotocol/server";
import type { CallContext } from "../calls/tool-call.js";
import { type Streams, serveOnStdio } from "../mcp/stdio.js";
import { deferred } from "../model/deferred.js";
import { isRecord } from "../model/facts.js";
import type { Principal } from "../model/principal.js";
import type { Era } from "./client-request.js";
import { ClientRoots } from "./client-roots.js";
import { watchLists } from "./list-changes.js";
import { govern, offerTo } from "./offer.js";
import { Questions } from "./questions.js";
import { createGatewayServer } from "./server.js";
import type { Session } from "./session.js";

/** How long the servers wait for a client's first message, which says whether to offer them roots. */
const FIRST_MESSAGE_MS = 500;
/** A client may start a gateway only to ask for its revision, and then kill it. That one must begin no write. */
const PROBE_MS = 1000;

export interface StdioGateway extends Pick<Session, "onNotice"> {
  principal: Principal;
  /** Puts an edited catalog in force. */
  catchUp(): Promise<void>;
}

/** Serves one client until it closes its end. It rejects if the catalog's rules turn out not to fit the servers' tools. */
export async function serveGateway(context: CallContext, options: StdioGateway, streams: Streams): Promise<void> {
  const { principal, onNotice, catchUp } = options;
  const clientRoots = new ClientRoots();
  const session: Session = {
    context,
    principal,
    onNotice,
    questions: new Questions(principal.user),
    beforeCall: (request) => catchUp().then(() => clientRoots.beforeCall(request)),
  };
  let client: Server | undefined;
  let hasFitted = false;
  let isStaying = false;
  let lastRefusal: string | undefined;
  const { promise: stopped, reject: stop } = deferred<never>();

  /** Rules that never fitted stop the gateway. If they cease to, it refuses calls until they are mended. */
  async function review(): Promise<void> {
    const offer = await offerTo(context, principal);
    const { refusal } = offer;
    if (refusal !== undefined && !hasFitted) throw refusal;
    if (refusal !== undefined && refusal.message !== lastRefusal) streams.onError(refusal);
    lastRefusal = refusal?.message;
    hasFitted ||= offer.isWhole;
    if (isStaying && refusal === undefined) govern(context, offer);
  }
  const reviewOrStop = (): Promise<void> => review().catch(stop);
  function stay(): void {
    if (isStaying) return;
    isStaying = true;
    void reviewOrStop();
  }

  async function open({ era }: { era: Era }): Promise<Server> {
    // A gateway that stops gives its client no answer: the SDK would turn the cause into "Internal server error".
    await new Promise((resolve) => review().then(resolve, stop));
    const server = await createGatewayServer(session, era);
    if (era === "legacy") clientRoots.follow(server);
    client = server;
    return server;
  }
  let hasSpoken = false;
  function onMessage(message: JSONRPCMessage): void {
    hasSpoken = true;
    if (!("method" in message)) return;
    if (offersRoots(message.params)) context.servers.serveClient({ roots: clientRoots.roots });
    if (message.method !== "server/discover") stay();
  }

  watchLists(session, (list) => {
    if (list === "tools") void reviewOrStop();
    // It fails for a list that the client was not told of.
    client?.notification({ method: `notifications/${list}/list_changed` }).catch(() => undefined);
  });
  const served = serveOnStdio(open, streams, onMessage);
  const unprompted = sleep(FIRST_MESSAGE_MS).then(reviewOrStop);
  void unprompted.then(() => sleep(PROBE_MS)).then(stay);
  // With no client at all, it still says whether the catalog fits.
  await Promise.race([stopped, served.then(() => (hasSpoken ? undefined : unprompted))]);
}

function offersRoots(params: unknown): boolean {
  if (!isRecord(params)) return false;
  const capabilities = isRecord(params._meta) ? params._meta[CLIENT_CAPABILITIES_META_KEY] : undefined;
  return [params.capabilities, capabilities].some((each) => isRecord(each) && each.roots !== undefined);
}
