import type { Handler } from "../model/handler.js";
import type { Expression } from "./expression.js";
import { templatesIn } from "./template.js";
import { expressionsIn } from "./write-meaning.js";

/** What a call is about, as far as its handler's settings show. */
export interface Request {
  expressions: readonly Expression[];
  /** It is also handed its whole input. */
  takesInput: boolean;
}

/** Headers and cookies are left out: they carry tokens, which say who asks and not about what. */
export function requestOf(run: Handler | undefined): Request {
  if (run?.kind === "llm") return described([run.system, run.prompt], false);
  if (run?.kind === "mcp" || run?.kind === "tool") return described(run.arguments, run.arguments === undefined);
  if (run?.kind === "sql") return described(run.params, false);
  if (run?.kind === "command") return described(run.argv, true);
  if (run?.kind !== "http") return described([], true);
  const sendsInput = run.body === undefined && ["POST", "PUT", "PATCH"].includes(run.method);
  return described([run.url, run.path, run.query, run.body], sendsInput);
}

function described(templates: unknown, takesInput: boolean): Request {
  return { expressions: expressionsIn(templatesIn(templates)), takesInput };
}
