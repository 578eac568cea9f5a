import assert from "node:assert/strict";
import type { Operator, Problem, Solution } from "../../../src/planner/search/problem.js";
import { admittedFigures, ancestorsIn, conflict, countsAsMandatory, keyOf, unitsOf } from "./exhaustive.js";

/** Throws unless the plan is one that the problem allows, with the figures that it claims. */
export function assertValid(problem: Problem, solution: Solution): void {
  const steps = solution.steps.map((step) => {
    const operator = problem.operators[step.operator] as Operator;
    return { ...step, id: step.operator, operator, end: step.start + operator.latency };
  });
  const graph = steps.map((step) => step.dependsOn);
  const ancestors = steps.map((_, index) => ancestorsIn(graph, index));
  const precedes = (first: number, second: number): boolean => ancestors[second]?.has(first) === true;
  const assertSupplied = (facts: readonly number[], suppliers: readonly number[]): void => {
    assert.equal(suppliers.length, facts.length);
    for (const [place, fact] of facts.entries()) {
      const supplier = steps[suppliers[place] as number];
      const supplied = supplier ? supplier.operator.provides.includes(fact) : problem.given.includes(fact);
      assert.ok(supplied, `fact ${fact} has no supplier`);
    }
  };

  assertSupplied(problem.goal, solution.goalSuppliers);
  for (const [index, step] of steps.entries()) {
    const { operator, start } = step;
    assertSupplied(operator.needs, step.suppliers);
    for (const first of [...step.suppliers, step.verifies ?? -1])
      assert.ok(first < 0 || step.dependsOn.includes(first));
    const awaited = [...step.dependsOn, ...step.waitsFor];
    assert.ok(
      awaited.every((first) => first < index),
      "steps are out of order",
    );
    const ready = Math.max(0, ...awaited.map((first) => steps[first]?.end ?? Infinity));
    assert.equal(start, operator.opensAt?.(ready) ?? ready, "its dependencies do not give its start");
    const verifiers = steps.filter((other) => other.verifies === index).map(({ id }) => id);
    assert.deepEqual(verifiers, operator.verifier === undefined ? [] : [operator.verifier]);

    const isMandatoryRead =
      !operator.write && countsAsMandatory(steps, step) && problem.mandatory.flat().includes(step.id);
    for (const [otherIndex, other] of steps.entries()) {
      if (other === step) continue;
      const ordered = precedes(index, otherIndex) || precedes(otherIndex, index);
      if (conflict(operator, other.operator) || (isMandatoryRead && other.operator.write)) assert.ok(ordered);
      if (other.id === step.id) assert.ok((step.verifies ?? other.verifies) !== undefined, "a step is repeated");
      else if (operator.after.includes(other.id))
        assert.ok(other.verifies === undefined ? precedes(otherIndex, index) : ordered);
    }
    for (const { pool } of operator.uses) {
      const running = steps.filter((other) => other.start <= start && start < other.end);
      const used = running.reduce((sum, other) => sum + unitsOf(other.operator, pool), 0);
      assert.ok(used <= (problem.pools[pool]?.capacity ?? 0), `pool ${pool} is exceeded`);
    }
  }
  for (const group of problem.mandatory) assert.ok(steps.some(({ id }) => group.includes(id)));
  const figures = admittedFigures(problem, steps, Math.max(0, ...steps.map(({ end }) => end)));
  assert.ok(figures, "a bound or the judge rules it out");
  assert.deepEqual(keyOf(problem, solution.figures), keyOf(problem, figures));
}
