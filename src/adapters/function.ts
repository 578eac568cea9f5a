import { z } from "zod";
import type { ToolNotice } from "../calls/notice.js";
import type { CallContext } from "../calls/tool-call.js";
import type { ToolSettings } from "../calls/tool-settings.js";
import { name as nameField } from "../operations/fields.js";
import { invalidOption, nameOption } from "../operations/identity.js";
import { checkedOptions } from "../operations/methods.js";
import { createGovernor, type GovernedCall, governedCallOf, type ToolDescription } from "./governor.js";
import { type CallOptions, callFields } from "./options.js";

/** `signal` is aborted at the tool's `timeoutMs`. */
export type FunctionToGovern<Input, Output> = (input: Input, call: GovernedCall & { signal: AbortSignal }) => Output;

export interface FunctionCallOptions extends CallOptions {
  /** The ended run of an identical call, which is meant to happen once more. */
  repeatOf?: string | undefined;
  /** Stops a call that has not started. */
  signal?: AbortSignal | undefined;
}

export type GovernedFunction<Input, Output> = (
  input: Input,
  options?: FunctionCallOptions,
) => Promise<Awaited<Output> | ToolNotice>;

const OPTIONS = {
  ...callFields,
  repeatOf: nameField.optional(),
  signal: z.instanceof(AbortSignal, { error: "must be an AbortSignal" }).optional(),
};

export function governFunction<Input, Output>(
  context: CallContext,
  name: string,
  fn: FunctionToGovern<Input, Output>,
  settings: ToolSettings = {},
): GovernedFunction<Input, Output> {
  if (typeof fn !== "function") throw invalidOption("fn", "must be a function");
  const tool: ToolDescription = {
    name: nameOption("name", name),
    code: String(fn),
    schema: () => null,
    execute: (input, call) => fn(input as Input, { ...governedCallOf(call), signal: call.signal }),
  };
  const governor = createGovernor(context, [tool], { tools: { [name]: settings } });
  return async (input, given): Promise<Awaited<Output> | ToolNotice> => {
    const { repeatOf, signal, ...options } = checkedOptions(name, given, OPTIONS);
    const answer = await governor.call(tool, input, { config: undefined, options, repeatOf, signal });
    return answer as Awaited<Output> | ToolNotice;
  };
}
