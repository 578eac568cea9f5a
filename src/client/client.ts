import type { Metrics } from "../audit/metrics.js";
import type { AuditReport } from "../audit/verify.js";
import type { AskedPlanning } from "../model/asking.js";
import type { JournalEvent } from "../model/events.js";
import type { Interval } from "../model/interval.js";
import type { Language, PlanningResult } from "../model/planning.js";
import type { Run, RunSummary, Trigger } from "../model/run.js";
import type { RunExplanation } from "../model/run-explanation.js";
import type { CatalogView, Me } from "../model/service-views.js";
import type { Simulation } from "../model/simulation.js";
import type { PlanDocument, Validation } from "../model/validation.js";
import type { ApiKey } from "../store/api-keys.js";
import { AgentsClient } from "./agents.js";
import { type FollowOptions, followRun } from "./follow.js";
import { LearningClient } from "./learning.js";
import { PlanModeClient } from "./plan-mode.js";
import type {
  KeyRequest,
  ListRequest,
  PeriodRequest,
  PlanRequest,
  Reasoned,
  RunRequest,
  SettleRequest,
  SignalRequest,
  Waiting,
} from "./requests.js";
import { type ClientOptions, type RequestOptions, request, segment } from "./transport.js";

const runPath = (runId: string): string => `/v1/runs/${segment(runId)}`;

/** The library's methods, over HTTP. Who acts comes from the credential. A refusal rejects with an `ApiError`. */
export class RumoClient {
  readonly learn: LearningClient;
  readonly planMode: PlanModeClient;
  readonly agents: AgentsClient;
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
    this.learn = new LearningClient(options);
    this.planMode = new PlanModeClient(options);
    this.agents = new AgentsClient(options);
  }

  /** Any route, for those that have no method here. */
  request<Answer>(method: string, path: string, options: RequestOptions = {}): Promise<Answer> {
    return request(this.#options, method, path, options);
  }

  me(): Promise<Me> {
    return this.request("GET", "/v1/me");
  }

  catalog(): Promise<CatalogView> {
    return this.request("GET", "/v1/catalog");
  }

  plan(goal: string, options: PlanRequest = {}): Promise<PlanningResult> {
    return this.request("POST", "/v1/plans", { body: { ...options, goal } });
  }

  planAsk(ask: string, options: PlanRequest = {}): Promise<AskedPlanning> {
    return this.request("POST", "/v1/plans", { body: { ...options, ask } });
  }

  ask(ask: string, options: RunRequest = {}): Promise<Run> {
    return this.#start({ ask }, options);
  }

  simulate(goal: string, options: PlanRequest & { suppose?: PlanRequest["input"] } = {}): Promise<Simulation> {
    return this.request("POST", "/v1/simulations", { body: { ...options, goal } });
  }

  validate(plan: PlanDocument | string, options: PlanRequest & { untrusted?: boolean } = {}): Promise<Validation> {
    return this.request("POST", "/v1/validations", { body: { ...options, plan } });
  }

  /** Resolves once the run is on disk, unless `waitMs` asks for more. */
  run(goal: string, options: RunRequest = {}): Promise<Run> {
    return this.#start({ goal }, options);
  }

  runPlan(plan: PlanDocument | string, options: RunRequest & { untrusted?: boolean } = {}): Promise<Run> {
    return this.#start({ plan }, options);
  }

  runs(query: ListRequest = {}): Promise<{ runs: RunSummary[]; next?: string }> {
    return this.request("GET", "/v1/runs", { query });
  }

  show(runId: string, query: Waiting = {}): Promise<Run> {
    return this.request("GET", runPath(runId), { query });
  }

  events(
    runId: string,
    query: { after?: number; limit?: number } = {},
  ): Promise<{ events: JournalEvent[]; next?: number }> {
    return this.request("GET", `${runPath(runId)}/events`, { query });
  }

  /** Each event once, in order, until the run ends. It reconnects by itself. */
  follow(runId: string, options: FollowOptions = {}): AsyncGenerator<JournalEvent> {
    return followRun(this.#options, runPath(runId), options);
  }

  explain(runId: string, query: { language?: Language } = {}): Promise<RunExplanation> {
    return this.request("GET", `${runPath(runId)}/explain`, { query });
  }

  approve(runId: string, options: Waiting & { fingerprint: string }): Promise<Run> {
    return this.#act(runId, "approve", options);
  }

  reject(runId: string, options: Reasoned & { fingerprint?: string } = {}): Promise<Run> {
    return this.#act(runId, "reject", options);
  }

  answer(runId: string, options: Waiting & { answer: unknown; step?: string }): Promise<Run> {
    return this.#act(runId, "answer", options);
  }

  settle(runId: string, options: SettleRequest): Promise<Run> {
    return this.#act(runId, "settle", options);
  }

  resume(runId: string, options: Waiting & { yes?: boolean } = {}): Promise<Run> {
    return this.#act(runId, "resume", options);
  }

  cancel(runId: string, options: Reasoned = {}): Promise<Run> {
    return this.#act(runId, "cancel", options);
  }

  signal(runId: string, trigger: Trigger, options: SignalRequest = {}): Promise<Run> {
    const signalled = { ...options, trigger };
    return this.#act(runId, "signal", signalled);
  }

  metrics(query: PeriodRequest & { every?: Interval } = {}): Promise<Metrics> {
    return this.request("GET", "/v1/metrics", { query });
  }

  erase(body: { runId: string } | { olderThanMs: number }): Promise<{ erased: string[] }> {
    return this.request("POST", "/v1/erasures", { body });
  }

  auditHead(): Promise<{ head: string }> {
    return this.request("GET", "/v1/audit/head");
  }

  auditVerify(body: { head?: string } = {}): Promise<AuditReport> {
    return this.request("POST", "/v1/audit/verify", { body });
  }

  reload(): Promise<{ changed: boolean; version: string }> {
    return this.request("POST", "/v1/catalog/reload");
  }

  createKey(body: KeyRequest): Promise<ApiKey & { key: string }> {
    return this.request("POST", "/v1/keys", { body });
  }

  keys(): Promise<{ keys: ApiKey[] }> {
    return this.request("GET", "/v1/keys");
  }

  revokeKey(id: string): Promise<ApiKey> {
    return this.request("DELETE", `/v1/keys/${segment(id)}`);
  }

  #start(subject: object, { key, waitMs, ...options }: RunRequest): Promise<Run> {
    const headers = key === undefined ? undefined : { "idempotency-key": key };
    return this.request("POST", "/v1/runs", { query: { waitMs }, headers, body: { ...options, ...subject } });
  }

  #act(runId: string, verb: string, { waitMs, ...body }: Waiting): Promise<Run> {
    return this.request("POST", `${runPath(runId)}/${verb}`, { query: { waitMs }, body });
  }
}

export function createClient(options: ClientOptions): RumoClient {
  return new RumoClient(options);
}
