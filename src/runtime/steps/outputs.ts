import { type Capability, isWrite } from "../../model/capability.js";
import { messageOf } from "../../model/diagnostic.js";
import type { FactRefs, ValueRef } from "../../model/events.js";
import { isRecord } from "../../model/facts.js";
import type { ErrorClass } from "../../model/failure.js";
import { compileExpression, type Scope } from "../../policy/expression.js";
import { judgeCondition } from "../../policy/step.js";
import type { Session } from "../session.js";

export type Reading = { ok: true; outputs: FactRefs } | { ok: false; class: ErrorClass; message: string };

class UnusableResult extends Error {}

/** Turns a handler's result (`scope.result`) into the facts that its capability provides. */
export function readResult(session: Session, capability: Capability, scope: Scope): Reading {
  if (capability.expect !== undefined) {
    const expected = judgeCondition(capability.expect, scope);
    if (expected.truth !== "true") {
      const why = expected.truth === "unknown" ? ` (${expected.reason})` : "";
      return { ok: false, class: "BUSINESS_RULE", message: `The result does not meet \`${capability.expect}\`${why}.` };
    }
  }
  try {
    return { ok: true, outputs: outputsOf(session, capability, scope) };
  } catch (error) {
    // Reading a result runs the user's schemas and getters, so anything may be thrown.
    return { ok: false, class: "VALIDATION_ERROR", message: messageOf(error) };
  }
}

function outputsOf(session: Session, capability: Capability, scope: Scope): FactRefs {
  const result = checkedResult(capability, scope.result);
  return capability.provides.map((name, index): readonly [string, ValueRef?] => {
    const inner = capability.outputs[index] ?? name;
    const value = pick(capability, inner, result, scope);
    const { catalog } = session.world;
    const problem = catalog.checkFact(name, value) ?? (inner === name ? undefined : catalog.checkFact(inner, value));
    if (problem !== undefined) throw new UnusableResult(`"${name}" does not fit its schema: ${problem}`);
    return value === undefined ? [name] : [name, session.vault.put(value)];
  });
}

function checkedResult(capability: Capability, result: unknown): unknown {
  if (capability.checkOutput === undefined) return result;
  const checked = capability.checkOutput(result);
  if (!checked.ok) throw new UnusableResult(`The result does not fit the output schema: ${checked.problem}`);
  return checked.value;
}

function pick(capability: Capability, name: string, result: unknown, scope: Scope): unknown {
  if (capability.extract !== undefined) {
    if (!Object.hasOwn(capability.extract, name)) return undefined;
    const extracted = compileExpression(capability.extract[name] as string).evaluate({ ...scope, result });
    if (!extracted.known) throw new UnusableResult(`"${name}" cannot be extracted: ${extracted.reason}`);
    return extracted.value;
  }
  if (capability.checkOutput === undefined && capability.outputs.length === 1) return result;
  if (!isRecord(result)) return undefined;
  if (Object.hasOwn(result, name)) return result[name];

  // An empty answer, or a write's, may mean only that the facts now hold. A read that answers otherwise is amiss.
  const mayOnlyHold = isWrite(capability) || capability.checkOutput !== undefined || Object.keys(result).length === 0;
  if (mayOnlyHold) return undefined;
  throw new UnusableResult(`The result has no field "${name}". Return it, or say where it is with "extract".`);
}
