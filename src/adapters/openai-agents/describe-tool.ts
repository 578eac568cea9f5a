import { type FunctionTool, RunContext } from "@openai/agents";
import { stringifyJson } from "../../model/json.js";
import { type GovernedCall, governedCallOf, isClosedWorld, type ToolDescription } from "../governor.js";
import { type Details, invoked, requireVisibleErrors } from "./unswallowed.js";

/** The third argument of a tool's `execute`. It has `rumo` whenever the tool is governed. */
export type GovernedDetails = Details & { rumo?: GovernedCall };

/** The call of a run that a tool is carried out for. */
export interface Occasion {
  runContext: RunContext;
  /** Resolves once the runner has come to the tool's turn. */
  details(): Promise<Details>;
  /** Hears an error, with what the SDK would show the model for it. */
  onError(error: unknown, shown: Promise<unknown>): void;
}

/** A function tool as `calls` sees it. Without `occasion`, it serves a call that another process was asked. */
export function describeTool(tool: FunctionTool, occasion?: Occasion): ToolDescription {
  const { name, parameters } = tool;
  return {
    name,
    code: String(tool.invoke),
    schema: () => requireVisibleErrors().then(() => JSON.parse(JSON.stringify(parameters ?? null))),
    isClosedWorld: isClosedWorld(tool),
    async execute(input, context) {
      const toolCall = { type: "function_call", callId: context.runId, name, arguments: stringifyJson(input) } as const;
      const details: GovernedDetails = {
        toolCall,
        ...(await occasion?.details()),
        signal: context.signal,
        rumo: governedCallOf(context),
      };
      const { outcome, shown } = invoked(tool, occasion?.runContext ?? new RunContext(), input, details);
      return outcome.catch((error: unknown) => {
        occasion?.onError(error, shown);
        throw error;
      });
    },
  };
}
