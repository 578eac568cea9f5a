import { checkGoalInputs } from "../../catalog/inputs.js";
import { at, type Place } from "../../catalog/place.js";
import type { Problems } from "../../catalog/problems.js";
import { checkSnippets, expressionAt, STEP_VARIABLES } from "../../catalog/snippet.js";
import { refusalOfTenant } from "../../handlers/environment.js";
import { isWrite } from "../../model/capability.js";
import { RumoError } from "../../model/diagnostic.js";
import { isRecord } from "../../model/facts.js";
import type { Goal } from "../../model/goal.js";
import { DEFAULT_TENANT } from "../../model/principal.js";
import type { Names } from "./names.js";
import { type Case, type Layer, placeOf } from "./reading.js";

/** Finds the names in one file's cases that mean nothing. Such a case could pass without testing what it says. */
export class CaseChecker {
  readonly #names: Names;
  readonly #problems: Problems;
  /** The tools that these cases call, which the catalog need not know. */
  readonly #called: ReadonlySet<string>;

  private constructor(cases: readonly Case[], names: Names, problems: Problems) {
    this.#names = names;
    this.#problems = problems;
    this.#called = new Set(cases.flatMap(({ tool }) => tool ?? []));
  }

  static check(cases: readonly Case[], names: Names, problems: Problems): void {
    const checker = new CaseChecker(cases, names, problems);
    for (const layer of new Set(cases.flatMap(({ layers }) => layers))) checker.#checkLayer(layer);
    for (const each of cases) {
      checker.#checkSubject(each);
      checker.#checkExpectation(each);
    }
  }

  #checkSubject(each: Case): void {
    const { goal, tool, place } = each;
    const { catalog, tools } = this.#names;
    const refusal = refusalOfTenant(catalog, each.tenant ?? DEFAULT_TENANT);
    if (refusal !== undefined) {
      const hint = this.#problems.suggest(each.tenant ?? "", catalog.tenants.keys());
      this.#problems.error(refusal.code, placeOf(each, "tenant"), "it needs a tenant that the catalog lists.", hint);
    }
    if ((goal === undefined) === (tool === undefined)) {
      this.#problems.error("INVALID_VALUE", place, "it must have either `goal` or `tool`.", "Give one of the two.");
    } else if (goal !== undefined) {
      const declared = catalog.goals.get(goal);
      if (declared === undefined) this.#unknown("goal", goal, placeOf(each, "goal"), catalog.goals.keys());
      else this.#checkGoal(each, declared);
    } else if (tool !== undefined) {
      if (each.settings === undefined && !this.#names.isTool(tool) && !this.#names.mayBeOfServer(tool)) {
        const hint = `${this.#problems.suggest(tool, tools)} For a tool that the catalog does not list, add \`settings: {}\`.`;
        this.#problems.error("UNKNOWN_TOOL", placeOf(each, "tool"), `there is no tool "${tool}".`, hint);
      }
      if (each.layers[0]?.value.agent === false)
        this.#problems.error("INVALID_VALUE", at(place, "agent"), "a tool's caller is always an agent.", "Remove it.");
    }
  }

  #checkGoal(each: Case, goal: Goal): void {
    const { input = {}, expect, place } = each;
    for (const [name, value] of Object.entries(input)) {
      try {
        checkGoalInputs(this.#names.catalog, goal, { [name]: value }, { partial: true });
      } catch (error) {
        if (!(error instanceof RumoError)) throw error;
        const hint = error.diagnostics[0]?.hint ?? "";
        this.#problems.error(error.code, placeOf(each, "input", name), error.message.replace(/^The/, "the"), hint);
      }
    }
    for (const name of goal.inputs.filter((wanted) => !Object.hasOwn(input, wanted))) {
      const message = `the goal "${goal.id}" needs the input "${name}".`;
      this.#problems.error("MISSING_INPUT", at(place, "input"), message, "Add it to `input`.");
    }
    const outputs = goal.achieve.map(({ fact }) => fact);
    for (const name of isRecord(expect.outputs) ? Object.keys(expect.outputs) : []) {
      if (!outputs.includes(name)) this.#unknown("output", name, at(place, "expect", "outputs", name), outputs);
    }
    if (each.layers[0]?.value.settings !== undefined)
      this.#problems.error("INVALID_VALUE", at(place, "settings"), "only a tool has `settings`.", "Remove them.");
  }

  #checkExpectation({ expect, place: own, tool }: Case): void {
    const place = at(own, "expect");
    const saysNothing = (value: unknown): boolean => isRecord(value) && Object.values(value).every(saysNothing);
    if (saysNothing(expect))
      this.#problems.error("EMPTY_EXPECT", place, "it expects nothing.", "Give `expect` at least a `status`.");

    const { catalog, constraints } = this.#names;
    const ids = constraints.map(({ id }) => id);
    if (expect.constraintId !== undefined && !ids.includes(expect.constraintId))
      this.#unknown("constraint", expect.constraintId, at(place, "constraintId"), ids);
    for (const key of ["plan", "writes"] as const) {
      for (const [index, id] of (expect[key] ?? []).entries()) {
        const capability = catalog.capabilities.get(id);
        if (capability === undefined && id !== tool)
          this.#unknown("capability", id, at(place, key, index), [
            ...catalog.capabilities.keys(),
            ...(tool ? [tool] : []),
          ]);
        else if (key === "writes" && capability !== undefined && !isWrite(capability))
          this.#problems.error("INVALID_VALUE", at(place, key, index), `"${id}" is a read.`, "List only writes.");
      }
    }
  }

  #checkLayer({ value, place }: Layer): void {
    const { catalog, tools } = this.#names;
    for (const key of ["results", "failures", "replies"] as const) {
      for (const id of Object.keys(value[key] ?? {})) {
        if (catalog.capabilities.has(id) || tools.includes(id) || this.#called.has(id)) continue;
        this.#unknown("capability", id, at(place, key, id), [
          ...catalog.capabilities.keys(),
          ...tools,
          ...this.#called,
        ]);
      }
    }
    for (const id of Object.keys(value.totals ?? {})) {
      if (!catalog.totals.has(id)) this.#unknown("total", id, at(place, "totals", id), catalog.totals.keys());
    }
    for (const [id, replies] of Object.entries(value.replies ?? {})) {
      for (const [index, { when, times }] of replies.entries()) {
        const own = at(place, "replies", id, index);
        checkSnippets(expressionAt(when, ["when"], [...STEP_VARIABLES, "item"]), own, this.#problems);
        if (when !== undefined || times !== undefined || index === replies.length - 1) continue;
        const message = "this reply answers every call, so those after it are never used.";
        this.#problems.error("INVALID_VALUE", own, message, "Add `times: 1`, or a `when`.");
      }
    }
  }

  #unknown(kind: string, name: string, place: Place, known: Iterable<string>): void {
    const message = `there is no ${kind} "${name}".`;
    this.#problems.error(`UNKNOWN_${kind.toUpperCase()}`, place, message, this.#problems.suggest(name, known));
  }
}
