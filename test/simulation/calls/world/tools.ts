import { jsonSchema, type Tool, type ToolExecutionOptions } from "ai";
import type { ToolSettings } from "../../../../src/calls/tool-settings.js";
import { Refused } from "../../../../src/model/failure.js";
import type { Stage } from "../stage.js";

interface Traits {
  /** What every call returns. Without it, each has a result of its own. */
  constant?: unknown;
  repeatable?: boolean;
  /** It has `openWorldHint: false`, and answers `isError` only when it changed nothing. */
  isClosedWorld?: boolean;
}

export const WRITES = {
  pay: {},
  ping: { constant: { ok: true } },
  book: { constant: "Booked.", isClosedWorld: true },
  log: { constant: { ok: true }, repeatable: true },
} satisfies Record<string, Traits>;

export type WriteName = keyof typeof WRITES;
export type ToolName = WriteName | "lookup";

export const SETTINGS: Partial<Record<ToolName, ToolSettings>> = {
  log: { repeatable: WRITES.log.repeatable },
  lookup: { effect: "read" },
};

/** `refused` shows that nothing changed. `threw` and `answered` (an `isError`) do not. */
export type Ending = "returned" | "refused" | "threw" | "answered";

/** Sees what the tools really do. */
export interface Witness {
  began(runId: string): void;
  applied(runId: string, result: unknown): void;
  ended(runId: string, ending: Ending): void;
}

const FAILURES = ["Refused", "422", "throw before", "throw after", "isError before", "isError after"] as const;
const inputSchema = jsonSchema({ type: "object" });

export function traitsOf(name: WriteName): Traits {
  return WRITES[name];
}

export function toolsOn(stage: Stage, witness: Witness): Record<ToolName, Tool> {
  const { random, faults, note } = stage;
  let serial = 0;
  // On the timers of its process, so that a crash stops it where it stands.
  const work = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, random.between(1, 8)));

  const write = (name: WriteName): Tool => {
    const { constant, isClosedWorld = false } = traitsOf(name);
    const execute = async (_input: unknown, options: ToolExecutionOptions): Promise<unknown> => {
      const { runId } = (options as ToolExecutionOptions & { rumo: { runId: string } }).rumo;
      const possible = FAILURES.filter((failure) => !isClosedWorld || failure !== "isError after");
      const failure = faults.strikes("tool") ? random.pick(possible) : undefined;
      const result = constant ?? { reference: ++serial };
      witness.began(runId);
      await work();
      if (failure === undefined || failure.endsWith("after")) witness.applied(runId, result);
      await work();
      witness.ended(runId, endingOf(failure, isClosedWorld));
      if (failure === undefined) return result;
      note(`tool ${failure}`);
      if (failure.startsWith("isError")) return { isError: true, content: [{ type: "text", text: "It went wrong." }] };
      if (failure === "Refused") throw new Refused("It was turned down.");
      throw Object.assign(new Error("It went wrong."), failure === "422" && { status: 422 });
    };
    return Object.assign({ inputSchema, execute }, isClosedWorld && { annotations: { openWorldHint: false } });
  };
  const lookup = { inputSchema, execute: async () => ({ seen: serial }) };
  return { pay: write("pay"), ping: write("ping"), book: write("book"), log: write("log"), lookup };
}

function endingOf(failure: (typeof FAILURES)[number] | undefined, isClosedWorld: boolean): Ending {
  if (failure === undefined) return "returned";
  if (failure.startsWith("throw")) return "threw";
  return failure.startsWith("isError") && !isClosedWorld ? "answered" : "refused";
}
