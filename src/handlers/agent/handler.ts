import type { Call } from "../../model/call.js";
import type { Catalog } from "../../model/catalog.js";
import type { AgentHandler, HttpHandler } from "../../model/handler.js";
import { stringifyJson } from "../../model/json.js";
import type { Agent } from "../../model/organisation.js";
import type { Attempt } from "../attempt.js";
import { unsent } from "../call-error.js";
import { Conversation } from "../http/conversation.js";
import { buildRequest } from "../http/request.js";
import type { Transport } from "../http/transport.js";
import { Renderer } from "../render.js";
import type { Services } from "../services/services.js";

const TASK_FORMAT = 1;

/** The call with only the roles that requester and agent share, so that not even a service's templates see more. */
export function withSharedAuthority(call: Call, catalog: Catalog): Call {
  const { tenant, user, roles } = call.principal;
  const held = agentOf(call, catalog)?.roles ?? [];
  return { ...call, principal: { tenant, user, roles: roles.filter((role) => held.includes(role)) } };
}

/** Posts a task to the service of the agent that the plan chose. The result is the parsed reply. */
export async function callAgent(
  handler: AgentHandler,
  attempt: Attempt,
  { catalog, transport, services }: { catalog: Catalog; transport: Transport; services: Services },
): Promise<unknown> {
  const agent = agentOf(attempt.call, catalog);
  if (agent?.service === undefined || !attempt.capability.agents.includes(agent.id)) {
    throw unsent("No registered agent with a service was chosen for this task", "SYSTEM_ERROR");
  }
  const renderer = new Renderer(attempt);
  const service = services.get(agent.service);
  const http: HttpHandler = { kind: "http", method: "POST", path: handler.path, body: null };
  const bare = buildRequest(http, service, attempt, renderer);
  const body = Buffer.from(stringifyJson(taskOf(handler, agent, attempt, renderer)));
  const request = { ...bare, headers: { ...bare.headers, "content-type": "application/json" }, body };
  const credentials = services.credentialsFor(service, attempt, renderer);
  const page = await new Conversation(http, attempt, transport, request.url.origin, credentials).fetch(request);
  return page.result;
}

function agentOf({ agentId }: Call, { agents }: Catalog): Agent | undefined {
  return agentId === undefined ? undefined : agents.get(agentId);
}

function taskOf(handler: AgentHandler, agent: Agent, attempt: Attempt, renderer: Renderer): object {
  const { call, capability } = attempt;
  const now = Date.now();
  // A run's deadline does not shorten what it owes afterwards: a check, or a compensation.
  const runEndsAt = call.deadlineAt !== undefined && call.deadlineAt > now ? call.deadlineAt : Number.POSITIVE_INFINITY;
  const endsAt = Math.min(now + call.timeoutMs, runEndsAt);
  return {
    version: TASK_FORMAT,
    agent: agent.id,
    capability: capability.origin,
    effect: capability.effect,
    task: handler.task === undefined ? capability.description : renderer.text(handler.task, "task"),
    input: attempt.input,
    principal: call.principal,
    deadline: new Date(endsAt).toISOString(),
    timeoutMs: Math.ceil(endsAt - now),
    priority: call.priority ?? 0,
    idempotencyKey: call.idempotencyKey,
    runId: call.runId,
    attempt: call.attempt,
  };
}
