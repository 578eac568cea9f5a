import type { Handler } from "../../../model/handler.js";
import { expressionAt } from "../../snippet.js";
import { expression } from "../primitives.js";
import type { HandlerKind } from "./kind.js";

export const expr = {
  schema: expression
    .transform((source) => ({ kind: "expr" as const, expression: source }))
    .describe("An expression. The result is its value."),
  writes: () => "never",
  snippets: (handler) => expressionAt(handler.expression, []),
} satisfies HandlerKind<Extract<Handler, { kind: "expr" }>>;
