// A program may have AI SDK 7 while Rumo has 6, so these types are drawn from the program's own tools and name neither.
import type { ToolNotice } from "../../calls/notice.js";
import type { GovernedCall } from "../governor.js";

export interface SdkMessage {
  role: string;
  content: unknown;
}

/** What both versions give a tool's `execute`. */
export interface SdkExecution {
  toolCallId: string;
  messages: SdkMessage[];
  abortSignal?: AbortSignal | undefined;
  /** AI SDK 6. */
  experimental_context?: unknown;
  /** AI SDK 7. */
  context?: unknown;
}

/** The second argument of a tool's `execute`. It has `rumo` whenever the tool is governed. */
export type GovernedExecution<Options = SdkExecution> = Options & { rumo?: GovernedCall };

type Execute = (input: never, options: never) => unknown;

export type SdkTools = Record<string, { execute?: Execute | undefined; inputSchema?: unknown }>;

type ExecuteOf<Tool> = Tool extends { execute?: infer Declared } ? Extract<Declared, Execute> : never;
type InputOf<Tool> = Parameters<ExecuteOf<Tool>>[0];
type Final<Returned> = Returned extends AsyncIterable<infer Value> ? Value : Awaited<Returned>;
type OutputOf<Tool> = Final<ReturnType<ExecuteOf<Tool>>> | ToolNotice;
type ShownOf<Tool> = "toModelOutput" extends keyof Tool ? ReturnType<Extract<Tool["toModelOutput"], Execute>> : never;

export type ExecutionOf<Tool> = [Parameters<ExecuteOf<Tool>>[1]] extends [undefined]
  ? SdkExecution
  : NonNullable<Parameters<ExecuteOf<Tool>>[1]>;

type Kept<Tool> = Tool extends unknown ? Omit<Tool, "execute" | "outputSchema" | "toModelOutput"> : never;

/** The same tools, whose output may also be a notice. */
export type Governed<Tools> = {
  [Name in keyof Tools]: Kept<Tools[Name]> & {
    /** `repeatOf` is for a program that calls it itself, with no messages. */
    execute(
      input: InputOf<Tools[Name]>,
      options?: Partial<ExecutionOf<Tools[Name]>> & { repeatOf?: string },
    ): Promise<OutputOf<Tools[Name]>>;
    toModelOutput?(call: {
      toolCallId: string;
      input: InputOf<Tools[Name]>;
      output: OutputOf<Tools[Name]>;
    }): ShownOf<Tools[Name]>;
  };
};
