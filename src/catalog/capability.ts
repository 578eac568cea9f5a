import type { z } from "zod";
import type { Facts } from "../model/facts.js";
import type { HandlerContext } from "../model/handler.js";
import type { CapabilityDefinition } from "./definition.js";

type Schema = CapabilityDefinition["input"];
type InputOf<Input> = Input extends z.ZodObject ? z.output<Input> : Facts;
type ResultOf<Output> = Output extends z.ZodObject ? z.input<Output> : unknown;

/** A function, or any handler that a file may name. */
type TypedHandler<Input, Result> =
  | ((input: Input, context: HandlerContext) => Result | Promise<Result>)
  | Exclude<CapabilityDefinition["run"], (...parameters: never) => unknown>;

export interface TypedCapability<Input extends Schema, Output extends Schema>
  extends Omit<CapabilityDefinition, "id" | "patch" | "input" | "output" | "run" | "dryRun" | "batch"> {
  id: string;
  input?: Input;
  output?: Output;
  run?: TypedHandler<InputOf<Input>, ResultOf<Output>>;
  dryRun?: TypedHandler<InputOf<Input>, ResultOf<Output>>;
  batch?: { maxSize: number; run: TypedHandler<InputOf<Input>[], readonly unknown[]> };
}

/**
 * Declares a capability whose handler is typed from its zod schemas. The keys of `input` are the facts
 * that it requires (optional keys are `optional`), and the keys of `output` are the facts that it provides.
 * @example const ping = capability({ id: "ping", effect: "read", provides: ["pong"], run: () => true });
 */
export function capability<Input extends Schema = undefined, Output extends Schema = undefined>(
  definition: TypedCapability<Input, Output>,
): CapabilityDefinition {
  return definition as CapabilityDefinition;
}
