import { isWrite } from "../../model/capability.js";
import { lacksVerify } from "../../policy/critical.js";
import { judgesTheRecord } from "../../policy/success-flag.js";
import type { Draft } from "../build/draft.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";

/** Warnings about writes that are less safe than they look. */
export function warnOfWeakWrites(drafts: ReadonlyMap<string, Draft>, problems: Problems): void {
  const writes = [...drafts.values()].filter((draft) => isWrite(draft.capability) && !draft.broken && !draft.owner);
  for (const draft of writes) {
    warnOfVerify(draft, drafts, problems);
    warnOfSelfGuard(draft, problems);
    const { effect, compensation } = draft.capability;
    if (effect === "compensatable" && compensation === undefined && draft.base === undefined) {
      problems.warn(
        "NO_COMPENSATION",
        at(draft.place, "effect"),
        "it is compensatable, but nothing undoes it.",
        "Add `compensation`.",
      );
    }
  }
}

function warnOfVerify(
  { capability, declared, place, base }: Draft,
  drafts: ReadonlyMap<string, Draft>,
  problems: Problems,
): void {
  // An alias that only inherits the fault is mended with its original.
  if (lacksVerify(capability) && (base === undefined || !lacksVerify(base.capability))) {
    const [key, what] =
      capability.effect === "irreversible" ? ["effect", "irreversible"] : ["risk", "a CRITICAL write"];
    const hint = "Name the read that checks it, or waive the check with `verify: false`.";
    problems.warn("NO_VERIFY", at(place, key), `it is ${what} and has no \`verify\`, so it will be denied.`, hint);
  }
  const check = typeof declared.verify === "string" ? drafts.get(declared.verify) : undefined;
  if (check === undefined || check.broken || isWrite(check.capability) || judgesTheRecord(check.capability.expect))
    return;
  const message = `its verify, "${check.capability.id}", has no \`expect\`${check.capability.expect ? " beyond its success flag" : ""}, so any answer passes, and a write in doubt goes to a person.`;
  problems.warn(
    "VERIFY_WITHOUT_EXPECT",
    at(place, "verify"),
    message,
    'Add one, such as: expect: result.status == "DONE"',
  );
}

function warnOfSelfGuard({ capability, place }: Draft, problems: Problems): void {
  const { guardFacts, provides, needs, callFacts } = capability;
  const fact = guardFacts.find((name) => provides.includes(name) && needs.includes(name) && !callFacts.includes(name));
  if (fact === undefined) return;
  const message = `a guard or condition reads "${fact}", which it provides itself, so something else must provide that first.`;
  problems.warn("NEEDS_OWN_RESULT", at(place, "provides"), message, "To judge its result, use `expect`.");
}
