import type { CapabilityEstimate } from "../learning/estimates/listing.js";
import type { BatchResult } from "../learning/events/batch.js";
import type { Erased } from "../learning/events/erase.js";
import type { AgentOperationalEvent } from "../learning/events/event.js";
import type { ExportFormat } from "../learning/events/export.js";
import type { SuggestionFilter } from "../learning/improving-options.js";
import type { Mining } from "../learning/mining/mine.js";
import type { ReleaseView } from "../learning/releases/manage.js";
import type { LearningReport } from "../learning/report/report.js";
import type { ImprovementSuggestion } from "../learning/suggestions/suggestion.js";
import type { Thresholds } from "../learning/suggestions/thresholds.js";
import type { TaskTrace } from "../learning/tasks/trace.js";
import type {
  AdvanceRequest,
  ChangeRequest,
  PeriodRequest,
  ReportRequest,
  ReviewRequest,
  ThresholdRequest,
} from "./requests.js";
import { type ClientOptions, request, segment, send, textOf } from "./transport.js";

type Suggestions = { suggestions: ImprovementSuggestion[] };

/** The library's `learn`, over HTTP. */
export class LearningClient {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  send(events: readonly AgentOperationalEvent[]): Promise<BatchResult> {
    return this.#post("events", { events });
  }

  report(query: ReportRequest = {}): Promise<LearningReport> {
    return this.#get("report", query);
  }

  mine(query: PeriodRequest & { length?: number } = {}): Promise<Mining> {
    return this.#get("mining", query);
  }

  task(taskId: string): Promise<TaskTrace> {
    return this.#get(`tasks/${segment(taskId)}`);
  }

  /** The text of a file of the redacted events, in pieces. */
  async *export(query: PeriodRequest & { format?: ExportFormat } = {}): AsyncGenerator<string> {
    yield* textOf(await send(this.#options, "GET", "/v1/learning/export", { query }));
  }

  erase(body: { subject: string } | { olderThanMs: number }): Promise<Erased & { runs: readonly string[] }> {
    return this.#post("erasures", body);
  }

  /** Reads, or with `keepMs` sets, how long tasks are kept. Null is for ever. */
  retention({ keepMs }: { keepMs?: number | null } = {}): Promise<{ keepMs: number | null }> {
    return keepMs === undefined ? this.#get("retention") : this.#post("retention", { keepMs });
  }

  analyze(body: PeriodRequest = {}): Promise<Suggestions> {
    return this.#post("analyses", body);
  }

  /** Reads them, or sets one category's. */
  thresholds(body?: ThresholdRequest): Promise<{ thresholds: Thresholds }> {
    return body === undefined ? this.#get("thresholds") : this.#post("thresholds", body);
  }

  suggestions(query: Omit<SuggestionFilter, "tenant"> = {}): Promise<Suggestions> {
    return this.#get("suggestions", query);
  }

  suggestion(suggestionId: string): Promise<ImprovementSuggestion> {
    return this.#get(`suggestions/${segment(suggestionId)}`);
  }

  review(suggestionId: string, body: ReviewRequest): Promise<ImprovementSuggestion> {
    return this.#post(`suggestions/${segment(suggestionId)}/review`, body);
  }

  release(suggestionId: string, body: ChangeRequest = {}): Promise<ReleaseView> {
    return this.#post(`suggestions/${segment(suggestionId)}/release`, body);
  }

  releases(): Promise<{ releases: ReleaseView[] }> {
    return this.#get("releases");
  }

  advance(releaseId: string, body: AdvanceRequest = {}): Promise<ReleaseView> {
    return this.#post(`releases/${segment(releaseId)}/advance`, body);
  }

  rollback(releaseId: string, body: ChangeRequest = {}): Promise<ReleaseView> {
    return this.#post(`releases/${segment(releaseId)}/rollback`, body);
  }

  restore(releaseId: string, body: ChangeRequest = {}): Promise<ReleaseView> {
    return this.#post(`releases/${segment(releaseId)}/restore`, body);
  }

  estimates(): Promise<{ estimates: CapabilityEstimate[] }> {
    return this.#get("estimates");
  }

  forget(capabilityId: string, body: ChangeRequest = {}): Promise<{ forgotten: number }> {
    return this.#post(`estimates/${segment(capabilityId)}/forget`, body);
  }

  #get<Answer>(path: string, query?: object): Promise<Answer> {
    return request(this.#options, "GET", `/v1/learning/${path}`, { query });
  }

  #post<Answer>(path: string, body: object): Promise<Answer> {
    return request(this.#options, "POST", `/v1/learning/${path}`, { body });
  }
}
