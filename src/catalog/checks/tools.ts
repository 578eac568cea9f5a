import { isWrite } from "../../model/capability.js";
import { TOOL_FACTS } from "../../model/tool-call.js";
import type { Declarations } from "../build/declarations.js";
import type { Draft } from "../build/draft.js";
import { isGlob } from "../glob.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import { entriesFor } from "../tool-rules.js";
import { rulesOfTool } from "../tools/effects.js";
import { draftOfTool, fieldsOfTool } from "../tools/tool-draft.js";
import { checkCapability } from "./capabilities.js";
import { firstOutOfReach } from "./reachability.js";
import type { References } from "./references.js";

/** Checks each entry of `tools` as the capability that it will be. */
export function checkTools(drafts: ReadonlyMap<string, Draft>, references: References, problems: Problems): void {
  const { declarations } = references;
  for (const [name, { value, place, broken }] of declarations.tools) {
    const { effect } = rulesOfTool(declarations, name) ?? {};
    const fields = fieldsOfTool(name, { effect, ...value.rules });
    const entry = { value: { ...fields, refusedWhen: value.rules.refusedWhen }, place, broken };
    checkCapability(entry, draftOfTool(name, entry, declarations), drafts, references, problems);
    if (declarations.capabilities.has(name))
      problems.error("DUPLICATE_ID", place, "a capability has its name too.", "Rename the capability.");
  }
  if (declarations.tools.size > 0 && !problems.hasErrors) warnOfUnreadFacts(drafts, declarations, problems);
}

function warnOfUnreadFacts(drafts: ReadonlyMap<string, Draft>, declarations: Declarations, problems: Problems): void {
  const outOfReach = firstOutOfReach(
    Array.from(drafts.values(), (draft) => draft.capability).filter((each) => !isWrite(each)),
  );
  const guarded = [...declarations.constraints.values()].flatMap(({ value }) => value.before ?? []);
  const entries = Array.from(declarations.tools.values(), ({ value, place }) => ({ ...value, place }));
  for (const name of new Set([...declarations.tools.keys(), ...guarded.filter((target) => !isGlob(target))])) {
    const place = entriesFor(entries, name).at(-1)?.place;
    if (place === undefined || drafts.has(name)) continue;
    const value = fieldsOfTool(name, rulesOfTool(declarations, name) ?? {});
    const { needs } = draftOfTool(name, { value, place, broken: false }, declarations).capability;
    const { fact, missing = fact } = outOfReach(TOOL_FACTS, needs);
    if (fact === undefined) continue;
    const message = `the rules of "${name}" need "${fact}", which no read gets from its arguments, so every call is denied.`;
    problems.warn("FACT_NOT_KNOWN", at(place), message, `Add a read that provides "${missing}", or mend its spelling.`);
  }
}
