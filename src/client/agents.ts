import type { Readiness, Registration, WorkerOutcome, WorkerPlan, WorkerReport, WorkerSpec } from "../model/worker.js";
import type { Calibration } from "../worker-gates/calibration.js";
import { type ClientOptions, request } from "./transport.js";

/** The library's `agents`, over HTTP. */
export class AgentsClient {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  readiness(spec: WorkerSpec): Promise<Readiness> {
    return this.#post("readiness", { spec });
  }

  plan(spec: WorkerSpec): Promise<WorkerPlan> {
    return this.#post("plans", { spec });
  }

  /** Stores the spec only with `apply`. */
  register(spec: WorkerSpec, options: { apply?: boolean } = {}): Promise<Registration> {
    return this.#post("registrations", { ...options, spec });
  }

  outcome(report: WorkerReport): Promise<WorkerOutcome> {
    return this.#post("outcomes", report);
  }

  calibrate(): Promise<Calibration> {
    return request(this.#options, "GET", "/v1/agents/calibration");
  }

  #post<Answer>(path: string, body: object): Promise<Answer> {
    return request(this.#options, "POST", `/v1/agents/${path}`, { body });
  }
}
