import type { PlanModeState } from "../plan-mode/operations.js";
import { type ClientOptions, request } from "./transport.js";

/** The library's `planMode`, over HTTP. The plan is that of the credential's user. */
export class PlanModeClient {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  async show(): Promise<PlanModeState | undefined> {
    return (await this.#read()).plan;
  }

  async reminder(): Promise<string | undefined> {
    return (await this.#read()).reminder;
  }

  enter(task: string): Promise<PlanModeState> {
    return this.#change("enter", { task });
  }

  accept(body: { fingerprint: string }): Promise<PlanModeState> {
    return this.#change("accept", body);
  }

  rework(body: { note: string; step?: number }): Promise<PlanModeState> {
    return this.#change("rework", body);
  }

  discard(): Promise<PlanModeState> {
    return this.#change("discard");
  }

  #read(): Promise<{ plan?: PlanModeState; reminder?: string }> {
    return request(this.#options, "GET", "/v1/plan-mode");
  }

  #change(verb: string, body?: object): Promise<PlanModeState> {
    return request(this.#options, "POST", `/v1/plan-mode/${verb}`, { body });
  }
}
