import { rulesFor } from "../../catalog/tool-rules.js";
import { CallError, unsent } from "../../handlers/call-error.js";
import { claimsOf, effectAndRiskOf } from "../../handlers/mcp/annotations.js";
import { type CallToolResult, callOn, type Relay, type Tool } from "../../handlers/mcp/link-request.js";
import { isRecord } from "../../model/facts.js";
import type { HandlerContext } from "../../model/handler.js";
import type { Principal } from "../../model/principal.js";
import type { Context } from "../../operations/context.js";
import type { GovernedTool } from "../tool.js";
import type { Upstream } from "./upstream.js";
import { within } from "./within.js";

/** How long a call waits for its server to start or to answer a listing. Clients give up after a minute. */
const LONGEST_WAIT_MS = 20_000;
const REVIVAL_MS = 5000;
/** A call that times out is taken to have been sent, so the wait must end first. */
const SHARE_OF_TIMEOUT = 0.8;

export interface ServerTool extends GovernedTool {
  /** As a client is shown it. */
  readonly definition: Tool;
  readonly serverId: string;
  /** Gives its server time to start again, if it is down, before the call's time-out begins. */
  revive(): Promise<void>;
  /** The same tool for one request, whose client hears its progress, and may cancel it if it is a read. */
  relaying(relay: Relay): ServerTool;
}

export interface Routing extends Pick<Context, "catalogs"> {
  /** That server as this principal reaches it, under the catalog in force. */
  upstreamFor(serverId: string, principal: Principal): Upstream | undefined;
}

/** Its definition is read afresh each time, so that a call which holds it while it waits meets any change. */
export function serverTool(
  home: Upstream,
  listed: { tool: Tool; digest: string },
  routing: Routing,
  relay?: Relay,
  surroundings = home.surroundings,
): ServerTool {
  const { origin } = home;
  const { id: serverId, prefix = "" } = home.server;
  const name = prefix + listed.tool.name;
  const current = (): typeof listed => home.definitions.get(listed.tool.name) ?? listed;

  async function execute(
    input: unknown,
    { principal, signal, idempotencyKey }: HandlerContext,
  ): Promise<CallToolResult> {
    const { label } = home.link.owner;
    const judged = current();
    const rules = rulesFor(routing.catalogs.inForceIfAny?.catalog.tools ?? [], name);
    const isRead = (rules?.effect ?? effectAndRiskOf(judged.tool).effect) === "read";
    if (!isRecord(input)) throw unsent(`The tool ${name} takes an object of arguments.`);
    const upstream = routing.upstreamFor(serverId, principal);
    if (upstream === undefined) throw unsent(`It was not sent: the catalog no longer has the ${label}.`);

    // A listing finds a dead server, an expired session or a changed tool while that puts no write in doubt.
    const patienceMs = Math.min(LONGEST_WAIT_MS, (rules?.timeoutMs ?? Infinity) * SHARE_OF_TIMEOUT);
    if ((!isRead || !upstream.link.isUp) && !(await answers(upstream, patienceMs)))
      throw unsent(`It was not sent. ${upstream.link.whyNotUp()}`, "SYSTEM_ERROR");
    await upstream.rootsTaken;
    if ((rules?.origin === undefined && upstream.origin !== origin) || upstream.surroundings !== surroundings)
      throw unsent(`It was not sent: the address or the roots of the ${label} have changed since it was asked for.`);
    if (upstream.definitions.get(judged.tool.name)?.digest !== judged.digest)
      throw unsent(`It was not sent: the ${label} has just changed or removed the tool ${name}. Call it again.`);

    const call = { arguments: input, ...(!isRead && { _meta: { "rumo/idempotencyKey": idempotencyKey } }) };
    const stop = isRead && relay !== undefined ? AbortSignal.any([signal, relay.signal]) : signal;
    try {
      const result = await callOn(upstream.link, judged.tool, call, { signal: stop, onprogress: relay?.onprogress });
      return result.isError ? upstream.secrets.conceal(result) : result;
    } catch (error) {
      // Its next attempt has a new connection, should this one have lost its session.
      const mayRetry = isRead && !stop.aborted && error instanceof CallError && error.failure.status === 404;
      throw mayRetry ? new CallError({ ...error.failure, class: "NETWORK", transient: true }) : error;
    }
  }

  return {
    name,
    serverId,
    code: "",
    surroundings,
    concealsSecrets: true,
    async isReachable(principal) {
      const upstream = routing.upstreamFor(serverId, principal);
      // One that is down is started again in its own time. One that has left the catalog refuses the call.
      return upstream === undefined || (upstream.link.isUp && (await answers(upstream, REVIVAL_MS)));
    },
    get definition() {
      const { tool } = current();
      return { ...tool, name, description: home.secrets.conceal(tool.description) };
    },
    get settings() {
      const { tool, digest } = current();
      return { ...effectAndRiskOf(tool), repeatable: claimsOf(tool).idempotent, origin, version: digest };
    },
    get isClosedWorld() {
      return claimsOf(current().tool).closedWorld;
    },
    schema: () => current().tool.inputSchema,
    execute,
    revive: async () => (home.link.isUp ? undefined : within(REVIVAL_MS, home.link.refresh())),
    relaying: (given) => serverTool(home, listed, routing, given, surroundings),
  };
}

async function answers({ link }: Upstream, ms: number): Promise<boolean> {
  let hasAnswered = false;
  const answered = link.refresh().then(() => {
    hasAnswered = true;
  });
  await within(ms, answered);
  return hasAnswered && link.isUp;
}
