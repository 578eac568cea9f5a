import type { PolicyJson } from "@cedar-policy/cedar-wasm/nodejs";
import { isRecord } from "../../model/facts.js";

/**
 * All that some policies can tell about a request. No attribute and no context value holds an entity,
 * so a user, role, action or resource can be told from another only where a policy spells its id.
 */
export class Footprint {
  /** Entity type to the ids that are spelt out. */
  readonly entities = new Map<string, Set<string>>();
  /** Attributes read from anything but the context itself. */
  readonly attributes = new Set<string>();
  readonly contextKeys = new Set<string>();
  /** The context is used whole, as in `context == {…}`. */
  wholeContext = false;

  static of(policy: PolicyJson): Footprint {
    const footprint = new Footprint();
    for (const constraint of [policy.principal, policy.action, policy.resource]) footprint.#findEntities(constraint);
    for (const { body } of policy.conditions) footprint.#visit(body);
    return footprint;
  }

  static union(footprints: readonly Footprint[]): Footprint {
    const union = new Footprint();
    for (const footprint of footprints) {
      for (const [type, ids] of footprint.entities) {
        for (const id of ids) union.#addEntity(type, id);
      }
      for (const attribute of footprint.attributes) union.attributes.add(attribute);
      for (const key of footprint.contextKeys) union.contextKeys.add(key);
      union.wholeContext ||= footprint.wholeContext;
    }
    return union;
  }

  named(type: string): ReadonlySet<string> {
    return this.entities.get(type) ?? new Set();
  }

  #addEntity(type: string, id: string): void {
    this.entities.set(type, (this.entities.get(type) ?? new Set<string>()).add(id));
  }

  #findEntities(data: unknown): void {
    if (typeof data !== "object" || data === null) return;
    if (isRecord(data) && typeof data.type === "string" && typeof data.id === "string") {
      this.#addEntity(data.type, data.id);
    }
    for (const child of Object.values(data)) this.#findEntities(child);
  }

  /** An expression is `{ operator: operands }`. */
  #visit(expression: unknown): void {
    if (!isRecord(expression)) return;
    for (const [operator, operands] of Object.entries(expression)) {
      if (operator === "Value") this.#findEntities(operands);
      else if (operator === "Var") this.wholeContext ||= operands === "context";
      else if ((operator === "." || operator === "has") && isRecord(operands)) this.#visitAccess(operands);
      else if (typeof operands === "object" && operands !== null) {
        for (const operand of Object.values(operands)) this.#visit(operand);
      }
    }
  }

  #visitAccess({ left, attr }: Record<string, unknown>): void {
    // `context has a.b` lists both names.
    const name = String(Array.isArray(attr) ? attr[0] : attr);
    if (isRecord(left) && left.Var === "context") {
      this.contextKeys.add(name);
    } else {
      this.attributes.add(name);
      this.#visit(left);
    }
  }
}
