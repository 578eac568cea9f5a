import { isWrite } from "../../model/capability.js";
import type { Draft } from "../build/draft.js";
import { handlersOf } from "../build/reads.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import { readsVariable } from "../snippet.js";

/** Their calls are counted, asked or delegated one at a time. */
const NOT_FOR_EACH = ["llm", "human", "agent", "worker"];

/** Checks `for`, `refusedWhen` and the `tool` handler. */
export function checkCalls({ capability, declared, place }: Draft, problems: Problems): void {
  const { run, batch } = capability;
  if (declared.for !== undefined && isWrite(capability)) {
    const hint = "Set `effect: read` if it changes nothing. To write for each element, use a goal with `each`.";
    problems.error("WRONG_EFFECT", at(place, "for"), "it is a write, and only a read can have `for`.", hint);
  } else if (declared.for !== undefined && (batch !== undefined || NOT_FOR_EACH.includes(run?.kind ?? ""))) {
    const message = `\`for\` cannot go with \`${batch === undefined ? run?.kind : "batch"}\`.`;
    problems.error("CONFLICTING_KEYS", at(place, "for"), message, "Use a goal with `each`.");
  }
  const { refusedWhen: source } = declared;
  if (source !== undefined && !problems.hasErrors && !readsVariable({ form: "expression", source }, "error")) {
    const hint = 'For example: error.status == 500 && error.message.contains("NO_FUNDS")';
    problems.error("INVALID_VALUE", at(place, "refusedWhen"), "refusedWhen must read `error`.", hint);
  }
  for (const { handler, path } of handlersOf(declared)) {
    if (handler.kind !== "tool" || path[0] === "run") continue;
    const message = "a `tool` handler can stand only in `run`, where the tool's rules are judged.";
    problems.error("UNSUPPORTED", at(place, ...path), message, "Use an `mcp` handler here.");
  }
}
