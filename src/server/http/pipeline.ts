import { RumoError } from "../../model/diagnostic.js";
import { OverloadedError } from "../../model/overloaded.js";
import { nameOption } from "../../operations/identity.js";
import { requireAccess } from "../auth/access.js";
import type { Caller } from "../auth/caller.js";
import { withChallenge } from "../auth/resource-metadata.js";
import { RateLimiter } from "../capacity/rate-limiter.js";
import { Turnstile } from "../capacity/turnstile.js";
import { describeError } from "../observe/log.js";
import { handleScreened } from "../screening/screens.js";
import type { Service } from "../service.js";
import { readJsonBody } from "./body.js";
import { errorReply } from "./errors.js";
import { answerOf } from "./long-reply.js";
import { Reply } from "./reply.js";
import type { RequestContext, Route } from "./route.js";
import { typedQuery, validated } from "./validate.js";

/** What every route goes through: who asks, may they, is there room, is it well formed. No body is read before. */
export class Pipeline {
  private readonly service: Service;
  private readonly rates = new RateLimiter();
  private readonly turnstile = new Turnstile();

  constructor(service: Service) {
    this.service = service;
  }

  async answer(route: Route, context: RequestContext): Promise<Response> {
    const startedAt = performance.now();
    let caller: Caller | undefined;
    let failure: unknown;
    let response: Reply | Response;
    try {
      if (this.service.stopping) throw new RumoError("unavailable", "STOPPING", "The service is stopping.");
      caller = await this.service.authenticator.callerOf(context.env.incoming.headers);
      const known = caller;
      response = await this.turnstile.pass(known.tenant, () => this.handle(route, known, context));
    } catch (error) {
      failure = error;
      response = errorReply(withChallenge(error, this.service, route.path));
    }
    this.record(route, caller, response.status, performance.now() - startedAt, failure);
    return response instanceof Reply ? response.send(context.env.outgoing) : response;
  }

  private requireRate(tenant: string): void {
    const quota = this.service.quotas.of(tenant);
    const waitMs = this.rates.take(tenant, quota, performance.now());
    if (waitMs === 0) return;
    throw new OverloadedError(
      "RATE_LIMITED",
      `The tenant may send ${quota.requestsPerSecond} requests a second.`,
      waitMs,
    );
  }

  private async handle(route: Route, caller: Caller, context: RequestContext): Promise<Reply | Response> {
    const { service } = this;
    this.requireRate(caller.tenant);
    requireAccess(caller, route.access);
    const id = route.path.includes("{id}") ? nameOption("id", context.req.param("id")) : "";
    const query = route.query && validated(route.query, typedQuery(route.query, context.req.query()), "query");
    const data = route.body && (await readJsonBody(context.env.incoming, service.maxBodyBytes));
    const body = route.body && validated(route.body, data, "body");
    const result = await handleScreened(route, { service, caller, body, query, id, context });
    return result instanceof Reply || result instanceof Response ? result : answerOf(result, route.status);
  }

  private record(route: Route, caller: Caller | undefined, status: number, ms: number, failure: unknown): void {
    const { log, prometheus } = this.service;
    const operation = route.operationId;
    if (caller !== undefined) prometheus.countRequest(caller.tenant, operation, status, ms);
    const level = levelOf(route, status);
    if (!log.isLevelEnabled(level)) return;
    const { tenant, user, via, credentialId } = caller ?? {};
    const error = failure === undefined ? undefined : describeError(failure);
    log[level]({ operation, status, ms: Math.round(ms * 10) / 10, tenant, user, via, credentialId, error }, "request");
  }
}

/** Looking, and being told to slow down, are too frequent for the default log. */
function levelOf({ method }: Route, status: number): "debug" | "info" | "error" {
  if (status >= 500) return "error";
  const isRoutine = status === 429 || (method === "get" && status < 400);
  return isRoutine ? "debug" : "info";
}
