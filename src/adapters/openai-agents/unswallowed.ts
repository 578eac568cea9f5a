/**
 * The SDK's `tool()` turns a thrown error into a text for the model, so a failed write would pass for a success, and it
 * gives no way to reach `execute`. But just before it calls that, it tells a callback in `details` of the parsed input. The
 * promise that was created last at that moment is the one that awaits `execute`, so that one has the true outcome.
 * `requireVisibleErrors` proves this of the installed SDK before any call relies on it.
 */
import { isDeepStrictEqual } from "node:util";
import { promiseHooks } from "node:v8";
import { type FunctionTool, RunContext, tool } from "@openai/agents";
import { RumoError } from "../../model/diagnostic.js";
import { Refused } from "../../model/failure.js";
import { stringifyJson } from "../../model/json.js";
import { presetInput } from "./input.js";

export type Details = NonNullable<Parameters<FunctionTool["invoke"]>[2]>;

const PARSED_INPUT = "openai.agents.functionToolParsedInputCallback";
const TIMEOUT_ENFORCED = "functionToolTimeoutAlreadyEnforced";

export interface Invocation {
  /** What `execute` returned or threw. */
  outcome: Promise<unknown>;
  /** What the SDK makes of that for the model. */
  shown: Promise<unknown>;
}

const NOT_AS_JUDGED =
  "It was not called: its parameters change its input behind an `invoke` that Rumo cannot see into, so policy judged another. Govern the tool as `tool()` made it.";

/** `input` has been parsed and judged, and `execute` gets that or is not called. */
export function invoked(tool: FunctionTool, runContext: RunContext, input: unknown, details: Details): Invocation {
  const text = stringifyJson(input);
  let isOfSdk = false;
  let latest: Promise<unknown> | undefined;
  let executed: Promise<unknown> | undefined;
  let failure: { error: unknown } | undefined;
  let hasReturned = false;

  // The SDK's symbols are private, so they are known by their descriptions, when it asks for them.
  const listening = new Proxy(
    {},
    {
      get(target, key) {
        if (isNamed(key, TIMEOUT_ENFORCED)) isOfSdk = true;
        if (!isNamed(key, PARSED_INPUT)) return Reflect.get(target, key);
        return (parsed: unknown): void => {
          if (!isPreset && !isDeepStrictEqual(parsed, JSON.parse(text))) {
            failure = { error: new Refused(NOT_AS_JUDGED) };
            throw failure.error;
          }
          executed ??= latest;
          stop();
          executed?.then(
            () => {
              hasReturned = true;
            },
            (error: unknown) => {
              failure = { error };
            },
          );
          Reflect.get(details, key)?.(parsed);
        };
      },
    },
  );
  const kept = Reflect.ownKeys(details).filter((key) => !isNamed(key, PARSED_INPUT) && !isNamed(key, TIMEOUT_ENFORCED));
  const own = Object.assign(
    Object.create(listening),
    Object.fromEntries(kept.map((key) => [key, Reflect.get(details, key)])),
  );
  const isPreset = presetInput(tool, text, own, { success: true, value: input });

  const stop = promiseHooks.onInit((promise) => {
    latest = promise;
  }) as () => void;
  const shown = (async () => tool.invoke(runContext, text, own))().finally(stop);
  const judged = (value: unknown): unknown => {
    if (failure !== undefined) throw failure.error;
    if (executed === undefined && isOfSdk)
      throw new Refused("The input does not fit the tool's parameters.", { errorClass: "VALIDATION_ERROR" });
    // Only its own time limit makes the SDK answer before `execute` has.
    if (executed !== undefined && !hasReturned) throw new Error("The tool did not end within its time limit.");
    return value;
  };
  const outcome = shown.then(judged, (error: unknown) => {
    // The SDK's error for input that does not fit, which `execute` never saw.
    if (executed === undefined && isOfSdk && isAboutInput(error)) judged(undefined);
    throw failure === undefined ? error : failure.error;
  });
  return { outcome, shown };
}

function isNamed(key: string | symbol, description: string): boolean {
  return typeof key === "symbol" && key.description === description;
}

function isAboutInput(error: unknown): boolean {
  return error instanceof Error && error.name === "InvalidToolInputError";
}

let proof: Promise<void> | undefined;

export function requireVisibleErrors(): Promise<void> {
  proof ??= prove();
  return proof;
}

async function prove(): Promise<void> {
  const thrown = new Error("probe");
  const parameters = { type: "object", properties: {}, required: [], additionalProperties: false } as const;
  const probe = tool({
    name: "probe",
    description: "",
    parameters: { ...parameters, required: [] },
    execute: () => Promise.reject(thrown),
  });
  const seen = await invoked(probe as unknown as FunctionTool, new RunContext(), {}, {}).outcome.catch(
    (error: unknown) => error,
  );
  if (seen === thrown) return;
  const message =
    "This version of @openai/agents hides a tool's errors from Rumo, so a failed write could pass for a success. Nothing was done. Use version 0.20.";
  throw new RumoError("invalid", "INVALID_OPTION", message);
}
