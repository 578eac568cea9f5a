import { z } from "zod";
import { sha256 } from "../../../model/digest.js";
import type { Handler, HandlerFunction } from "../../../model/handler.js";
import type { HandlerKind } from "./kind.js";

/** A function given in code. It stands in place of the mapping that holds another kind's key. */
export const inline = {
  schema: z
    .custom<HandlerFunction>()
    .transform((call, context) => {
      if (typeof call === "function") return { kind: "function" as const, call, sourceDigest: sha256(String(call)) };
      context.addIssue({ code: "invalid_type", expected: "function", input: call });
      return z.NEVER;
    })
    .meta({ not: {} }),
  writes: () => "by default",
  snippets: () => [],
  seesPrincipal: true,
} satisfies HandlerKind<Extract<Handler, { kind: "function" }>>;
