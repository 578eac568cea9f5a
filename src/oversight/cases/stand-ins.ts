import { listedTool } from "../../calls/finding-tools.js";
import { attempt as attemptTool } from "../../calls/tool-attempt.js";
import type { ToolSettings } from "../../calls/tool-settings.js";
import { rulesFor } from "../../catalog/tool-rules.js";
import { Attempt } from "../../handlers/attempt.js";
import { CallError } from "../../handlers/call-error.js";
import { statusFailure } from "../../handlers/classify.js";
import { invokeForEach } from "../../handlers/elements.js";
import { evaluateExpr } from "../../handlers/expr.js";
import { contextOf } from "../../handlers/function.js";
import { saysThereIsMore } from "../../handlers/http/more-pages.js";
import { answeredOutcomes, failedOutcomes } from "../../handlers/outcomes.js";
import { Renderer } from "../../handlers/render.js";
import { dataIn } from "../../handlers/tool.js";
import type { Call } from "../../model/call.js";
import type { Capability } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import { messageOf } from "../../model/diagnostic.js";
import { newFacts } from "../../model/facts.js";
import type { CallOutcome, ErrorClass, Failure } from "../../model/failure.js";
import type { Handler, HttpHandler } from "../../model/handler.js";
import { stringifyJson } from "../../model/json.js";
import { givesReceipts } from "../../model/receipt.js";
import type { ToolHandler } from "../../model/tool.js";
import { factsOfCall, standsForTool, TOOL_INPUT_FACT } from "../../model/tool-call.js";
import type { Scope } from "../../policy/expression.js";
import type { Reply } from "./schema.js";
import { type Address, CaseProblem, type Script } from "./script.js";

/** Begins the message of a failure that the case asked for. */
export const SCRIPTED = "The case gives it";

/** Answers calls from a case, in place of the handlers. It holds no invoker, so it can reach nothing outside. */
export class StandIns {
  /** The steps of writes that were given no result. */
  readonly unanswered = new Set<string>();
  readonly #catalog: Catalog;
  readonly #script: Script;
  readonly #settings: ToolSettings | undefined;

  /** `settings` are those of the tool that the case calls. */
  constructor(catalog: Catalog, script: Script, settings: ToolSettings | undefined) {
    this.#catalog = catalog;
    this.#script = script;
    this.#settings = settings;
  }

  /** Rejects with a `CaseProblem` if the case does not say what the call returns. */
  async answer(call: Call): Promise<readonly CallOutcome[]> {
    // Only an approver reads what a dry run says.
    if (call.mode === "dryRun") return [{ ok: true, result: null }];
    if (call.each !== undefined)
      return invokeForEach(call, call.each, (one) => ({ outcomes: this.answer(one), abort() {} })).outcomes;

    const capability = this.#catalog.capabilities.get(call.capabilityId) as Capability;
    const handler = call.mode === "batch" ? capability.batch?.run : capability.run;
    const attemptOf = (made: Call): Attempt => new Attempt(made, capability, this.#catalog, {});
    const whole = attemptOf(call);
    if (handler?.kind === "expr" && !this.#script.mentions(this.#addressesOf(whole)))
      return outcomesOf(whole, () => evaluateExpr(handler.expression, whole));
    const attempts = call.items.map((item) => attemptOf({ ...call, mode: "run", items: [item] }));
    return (await Promise.all(attempts.map((one) => outcomesOf(one, () => this.#resultOf(one, handler))))).flat();
  }

  #resultOf(attempt: Attempt, handler: Handler | undefined): unknown {
    const { capability, call } = attempt;
    const addresses = this.#addressesOf(attempt);
    const reply = this.#script.take(addresses);
    if (reply?.failure !== undefined) throw new CallError(failureOf(reply.failure, handler));
    if (reply === undefined && handler?.kind === "expr") return evaluateExpr(handler.expression, attempt);
    if (reply === undefined && !call.write) throw noResult(attempt, addresses, this.#script.mentions(addresses));
    if (reply === undefined) for (const { stepId } of call.items) this.unanswered.add(stepId);

    const given = reply ?? { result: this.#emptyResultOf(capability) };
    if (handler?.kind === "http") return asHttpReply(given, handler, attempt);
    if (given.status !== undefined || given.headers !== undefined)
      throw new CaseProblem(`"${capability.id}" has no http handler, so its reply can have no status or headers.`);
    if (standsForTool(capability))
      return this.#asToolAnswer(capability.id, given, attempt).then((value) => ({ value }));
    if (handler?.kind !== "tool") return given.result;
    return this.#asToolAnswer(handler.name, given, attempt).then((answer) => {
      const result = dataIn(answer);
      attempt.hasMore = !call.write && handler.next !== false && saysThereIsMore({ result });
      return result;
    });
  }

  /** Its facts then hold with no value, where no schema asks for one. */
  #emptyResultOf({ checkOutput, provides }: Capability): unknown {
    return checkOutput || provides.some((fact) => this.#catalog.facts.get(fact)?.schema !== undefined) ? {} : undefined;
  }

  /** An answer with `isError` is a failure, which the tool's `refusedWhen` judges. */
  #asToolAnswer(name: string, { result }: Reply, attempt: Attempt): Promise<unknown> {
    const own = standsForTool(attempt.capability) ? this.#settings : undefined;
    const settings = { ...own, ...rulesFor(this.#catalog.tools, name) };
    const tool = { ...listedTool(name), execute: () => result };
    return attemptTool({ tool }, settings, attempt.call.items[0]?.facts[TOOL_INPUT_FACT], contextOf(attempt));
  }

  /** Its own id, then those of which it is an alias, then the tool that it calls. */
  #addressesOf(attempt: Attempt): Address[] {
    const { id, origin, run } = attempt.capability;
    // A read that a tool's rules need is copied for each caller, as `<caller>/<read>`.
    const copied = id === origin ? [] : Array.from(id.matchAll(/\//g), ({ index }) => id.slice(index + 1));
    const addresses = [...new Set([id, ...copied, origin])].map((each): Address => [each, () => attempt.scope()]);
    return run?.kind === "tool" ? [...addresses, [run.name, () => scopeOfToolCall(run, attempt)]] : addresses;
  }
}

async function outcomesOf(attempt: Attempt, perform: () => unknown): Promise<CallOutcome[]> {
  try {
    return answeredOutcomes(attempt, await perform());
  } catch (error) {
    if (error instanceof CallError) return failedOutcomes(attempt, error);
    throw error;
  }
}

/** As a service would fail: a lost reply, a 500, or a plain no. */
function failureOf(errorClass: ErrorClass, handler: Handler | undefined): Failure {
  const failure = { class: errorClass, message: `${SCRIPTED} the failure ${errorClass}` };
  const isLost = errorClass === "TIMEOUT" || errorClass === "NETWORK";
  const transient = isLost || errorClass === "SYSTEM_ERROR";
  // A write that fails before its receipt is rolled back.
  if (!transient || givesReceipts(handler)) return { ...failure, delivery: "refused", transient };
  return { ...failure, delivery: isLost ? "unknown" : "errored", transient };
}

function asHttpReply({ result, status, headers = {} }: Reply, handler: HttpHandler, attempt: Attempt): unknown {
  const accepted = (handler.ok ?? ["2xx"]).map((entry) => String(entry).toLowerCase());
  const isAccepted = (given: number): boolean =>
    [`${given}`, `${`${given}`[0]}xx`].some((form) => accepted.includes(form));
  if (status !== undefined && !isAccepted(status))
    throw new CallError(statusFailure(status, `${SCRIPTED} the status ${status}`));
  const named = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  attempt.response = { status: status ?? 200, headers: named };
  const readsOnePage = !attempt.call.write && handler.next === undefined && handler.items === undefined;
  attempt.hasMore =
    readsOnePage &&
    (handler.paged !== undefined || saysThereIsMore({ result, response: attempt.response, link: named.link }));
  return result;
}

/** What the tool's own rules would read. */
function scopeOfToolCall({ name, arguments: written }: ToolHandler, attempt: Attempt): Scope {
  try {
    const input = written === undefined ? attempt.input : new Renderer(attempt).data(written, "arguments");
    return { ...attempt.scope(), facts: newFacts(factsOfCall(name, input)) };
  } catch (error) {
    const cause = `The arguments that "${attempt.capability.id}" gives ${name} are not known. ${messageOf(error)}.`;
    throw new CaseProblem(`${cause} Put the replies under "${attempt.capability.id}".`);
  }
}

const LONGEST_INPUT = 200;

function noResult(attempt: Attempt, addresses: readonly Address[], hasReplies: boolean): CaseProblem {
  const { id } = attempt.capability;
  if (!hasReplies) {
    const other = addresses.length > 1 ? ` It may also go under ${addresses.at(-1)?.[0]}.` : "";
    return new CaseProblem(`The read "${id}" has no result. Add it: results: { ${id}: … }${other}`);
  }
  const { facts, item } = attempt.scope();
  const input = stringifyJson(item === undefined ? { facts } : { item, facts }).slice(0, LONGEST_INPUT);
  return new CaseProblem(`No reply of "${id}" is left that fits this call: ${input}. Add one under \`replies\`.`);
}
