import { RumoError } from "./diagnostic.js";
import type { Usage } from "./failure.js";
import type { PlanningResult } from "./planning.js";
import type { PlanDocument } from "./validation.js";

/** What a request in words was taken to mean: a goal and its inputs, or a plan. */
export interface Interpretation {
  /** A goal's own trigger, a phrase that task memory released, or a model. */
  by: "trigger" | "learned" | "model";
  phrase?: string;
  goal?: string;
  /** The inputs that did not come from the caller's `input`. */
  input?: Readonly<Record<string, unknown>>;
  /** Those that are not the requester's own words. */
  untrusted?: readonly string[];
  plan?: PlanDocument;
  usage?: Usage;
}

export interface AskedPlanning extends PlanningResult {
  /** Absent if no proposal was accepted. */
  interpretation?: Interpretation;
  usage?: Usage;
}

export interface Question {
  question: string;
  /** The goals that the request may mean. */
  goals?: readonly string[];
  /** The inputs that it lacks. */
  missing?: readonly string[];
}

/** The request is ambiguous or incomplete. Nothing has started: ask again, with the answer in it. */
export class QuestionError extends RumoError {
  readonly goals: readonly string[];
  readonly missing: readonly string[];
  readonly usage: Usage | undefined;

  constructor({ question, goals = [], missing = [] }: Question, usage?: Usage) {
    super("noPlan", "NEEDS_CLARIFICATION", question);
    this.goals = goals;
    this.missing = missing;
    this.usage = usage;
  }

  /** What the CLI and the service answer with. */
  get result(): Question & { status: "NEEDS_CLARIFICATION"; usage?: Usage } {
    const { message: question, goals, missing, usage } = this;
    return { status: "NEEDS_CLARIFICATION", question, goals, missing, usage };
  }
}
