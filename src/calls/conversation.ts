import { digestOf } from "../model/digest.js";
import { isPlainRecord, isRecord } from "../model/facts.js";
import { hasEnded, type Run, type RunStatus } from "../model/run.js";

/** A result that the conversation holds. Errors are left out: a framework writes those for calls that were cut off. */
export interface Answer {
  /** Rises through the conversation. Calls that the model made together share one. */
  step: number;
  tool: string;
  /** The provider's id of the call, which it may have used before or left out. */
  callId?: string | undefined;
  input: unknown;
  output: unknown;
  /** The run whose ending it tells, where the caller keeps that beside the output. */
  endedRun?: string | undefined;
}

export interface Conversation {
  /** The provider's id of the call being made. */
  callId?: string | undefined;
  /** In order. It is read only for a write that is like an earlier one, or that has just been done. */
  answers(): readonly Answer[];
  /** The `output` that the conversation will hold for this run, if it is one that does not name the run. */
  outputOf?(run: Run): unknown;
}

/**
 * How to know a run's result in a conversation. A bare result names no run, and an earlier one may have the same call id
 * and value: the same `mark`. So the conversation must hold `count` answers with that mark, after the answer that names
 * the run `after` if there is one. Earlier runs cannot account for that many.
 */
export interface Receipt {
  mark: string;
  count: number;
  after?: string | undefined;
}

/** The run whose ending an output reports by its id: a notice of an ending, or an ended run. */
function endingNamedIn(shown: unknown): string | undefined {
  // Most texts are no JSON, and many are long.
  const output = typeof shown === "string" && shown.includes("runId") ? asData(shown) : shown;
  if (!isRecord(output) || typeof output.runId !== "string") return undefined;
  const isEnding = output.rumo === "ALREADY_DONE" || output.rumo === "REJECTED" || hasEnded(output.status as RunStatus);
  return isEnding ? output.runId : undefined;
}

interface Endings {
  /** By run: the first step that names its ending. */
  named: Map<string, number>;
  /** The runs whose ending is named in answer to an alike call, or again in a later step. */
  retold: Set<string>;
}

function endingsIn(answers: readonly Answer[], alike: ReadonlySet<Answer>): Endings {
  const endings: Endings = { named: new Map(), retold: new Set() };
  for (const answer of answers) {
    const runId = answer.endedRun ?? endingNamedIn(answer.output);
    if (runId === undefined) continue;
    const first = endings.named.get(runId) ?? answer.step;
    endings.named.set(runId, first);
    if (alike.has(answer) || answer.step > first) endings.retold.add(runId);
  }
  return endings;
}

/** What one conversation shows of one series of alike calls. */
export class Evidence {
  readonly #answers: readonly Answer[];
  readonly #alike: Answer[];
  readonly #digest: (text: string) => string;
  #endings: Endings | undefined;

  /** `digest` is keyed, since a short result could be guessed from a plain one. */
  constructor(conversation: Conversation, tool: string, input: unknown, digest: (text: string) => string) {
    this.#answers = conversation.answers();
    const near = this.#answers.filter((answer) => answer.tool === tool && !plainlyDiffer(input, answer.input));
    const wanted = near.length > 0 ? fingerprintOf(input) : undefined;
    this.#alike = near.filter((answer) => fingerprintOf(answer.input) === wanted);
    this.#digest = digest;
  }

  /** Found when first needed: it reads every result, and a new write has no use for it. */
  get #told(): Endings {
    this.#endings ??= endingsIn(this.#answers, new Set(this.#alike));
    return this.#endings;
  }

  get namedRuns(): string[] {
    return [...this.#told.named.keys()];
  }

  /** The call ids under which it holds a bare result. */
  get answeredIds(): string[] {
    const isNotice = (output: unknown): boolean => isRecord(output) && "rumo" in output;
    return this.#alike.flatMap(({ callId, output }) => (isNotice(asData(output)) ? [] : (callId ?? [])));
  }

  markOf(callId: string | undefined, output: unknown): string {
    return this.#digest(fingerprintOf([callId || null, asData(output)]));
  }

  countOf({ mark, after }: Omit<Receipt, "count">): number {
    const since = after === undefined ? Number.NEGATIVE_INFINITY : this.#told.named.get(after);
    if (since === undefined) return 0;
    return this.#alike.filter(({ step, callId, output }) => step > since && this.markOf(callId, output) === mark)
      .length;
  }

  showsEnding(runId: string, receipt: Receipt | undefined): boolean {
    return this.#told.named.has(runId) || (receipt !== undefined && this.countOf(receipt) >= receipt.count);
  }

  /**
   * For a run that was amended to this input. Its first notice is where the model got the value, so that one shows no
   * wish to write twice. Any later one counts, since a schema's defaults can keep an alike call from being recognised.
   */
  showsRepeatOf(runId: string): boolean {
    return this.#told.retold.has(runId);
  }
}

/** Programs store a result as an object or as its JSON text. */
function asData(output: unknown): unknown {
  if (typeof output !== "string") return output ?? null;
  try {
    return JSON.parse(output);
  } catch {
    return output;
  }
}

/** Spares most inputs of a long conversation their fingerprints. False if it cannot tell at a glance. */
export function plainlyDiffer(one: unknown, other: unknown): boolean {
  if (typeof one === "string" || typeof one === "boolean" || Number.isFinite(one))
    return other === undefined || (typeof other === typeof one && other !== one);
  if (Array.isArray(one) && Array.isArray(other))
    return one.length !== other.length || one.some((part, index) => plainlyDiffer(part, other[index]));
  if (!isPlainRecord(one) || !isPlainRecord(other) || "toJSON" in other) return false;
  for (const key in one) if (plainlyDiffer(one[key], other[key])) return true;
  return false;
}

/** Equal for a value and what is left of it once a conversation has been saved as JSON. */
function fingerprintOf(value: unknown): string {
  const text = JSON.stringify(value ?? null, (_key, part: unknown) => (typeof part === "bigint" ? String(part) : part));
  return digestOf(JSON.parse(text.replace(/\\ud[89a-f][\da-f]{2}/g, "\\\\$&")));
}
