import { goalOf } from "../../catalog/inputs.js";
import { rulesFor } from "../../catalog/tool-rules.js";
import { toolCatalog } from "../../catalog/tools/tool-catalog.js";
import { fieldsOfTool } from "../../catalog/tools/tool-draft.js";
import type { CompiledCatalog } from "../../engines/compiled-catalog.js";
import type { Catalog } from "../../model/catalog.js";
import { newFacts } from "../../model/facts.js";
import type { PlanningRequest } from "../../model/planning.js";
import { factsOfCall, goalIdOfTool, TOOL_MARK } from "../../model/tool-call.js";
import { principalOf } from "../../operations/identity.js";
import { createPlanner } from "../../planner/planner.js";
import { byPolicy } from "../../runs/denials/of-goal.js";
import { inputsOf } from "../../runs/planning.js";
import { newRunOf } from "../../runs/starting.js";
import { differencesOf, slipsIn } from "./comparing.js";
import { Coverage } from "./coverage.js";
import { brokenAmong, denial, type Ending, endingOfPlanning, endingOfRun } from "./ending.js";
import type { Case } from "./reading.js";
import { Rehearsal } from "./rehearsal.js";
import type { CaseResult } from "./report.js";
import { Script } from "./script.js";

interface Played {
  ending: Ending;
  /** How many of the case's approvals the run asked for. */
  approvals?: number;
  problems?: Iterable<string>;
  notes?: readonly string[];
}

/** Runs cases under one catalog, and keeps count of the rules that they reach. */
export class Stage {
  readonly coverage = new Coverage();
  readonly #inForce: CompiledCatalog;
  readonly #forGoals: CompiledCatalog;

  constructor(inForce: CompiledCatalog) {
    this.#inForce = inForce;
    this.#forGoals = this.#watched(inForce.catalog);
  }

  /** It throws if a tool's settings do not fit the catalog. */
  catalogFor({ tool, settings }: Case): CompiledCatalog {
    if (tool === undefined) return this.#forGoals;
    const { catalog } = this.#inForce;
    const fields = fieldsOfTool(tool, { ...settings, ...rulesFor(catalog.tools, tool) });
    return this.#watched(toolCatalog(catalog, { ...fields, run: () => undefined }));
  }

  async run(written: Case, compiled: CompiledCatalog): Promise<CaseResult> {
    const startedAt = performance.now();
    const { name, place, expect, approve = [] } = written;
    const script = new Script(written);
    const { ending, approvals = 0, notes = [], ...played } = await this.#play(written, script, compiled);
    const problems = [...(played.problems ?? [])];
    // A run that was cut short differs in everything, which would only hide the cause.
    const differences = problems.length === 0 ? differencesOf(expect, ending) : [];
    const unused = problems.length === 0 ? approve[approvals] : undefined;
    if (problems.length === 0) problems.push(...slipsIn(expect, ending));
    if (unused !== undefined)
      problems.push(
        `Approval ${approvals + 1}, by "${unused.user}", was never asked for: it was ${ending.statuses[0]}.`,
      );
    return {
      name,
      file: place.document.file ?? "",
      line: place.document.locate(place.path)?.line,
      passed: differences.length === 0 && problems.length === 0,
      differences,
      problems,
      warnings: script.unusedFailures().map((id) => `No call met the failure of "${id}".`),
      notes: [...notes, ...ending.reasons],
      durationMs: Math.round(performance.now() - startedAt),
    };
  }

  async #play(written: Case, script: Script, compiled: CompiledCatalog): Promise<Played> {
    const { tool, settings, input = {}, now = Date.now() } = written;
    const { catalog } = compiled;
    const isCall = tool !== undefined;
    if (isCall && { ...settings, ...rulesFor(this.#inForce.catalog.tools, tool) }.hidden)
      return { ending: denial([`The tool ${tool} is hidden, so no agent can call it.`]) };

    const goal = goalOf(catalog, isCall ? goalIdOfTool(tool) : (written.goal as string));
    const request: PlanningRequest = {
      goalId: goal.id,
      principal: principalOf({ ...written, agent: isCall || written.agent }),
      now,
      facts: inputsOf(compiled, goal, { input: isCall ? factsOfCall(tool, input) : input }, false),
      preferences: {},
      runnable: true,
    };
    const planning = compiled.planner.plan(request);
    if (planning.status !== "PLANNED") {
      const unwatched = { ...compiled, policy: this.#inForce.policy };
      const denials = planning.status === "DENIED" ? byPolicy(unwatched, { goal, request, planning }) : [];
      const ending = endingOfPlanning(planning, catalog.planConstraints, isCall, denials);
      this.coverage.noteRefusals(ending.constraintIds);
      return { ending };
    }
    this.coverage.noteJudged(catalog.planConstraints);
    this.coverage.noteRefusals(brokenAmong(catalog.planConstraints, planning.rejectedReasons));

    const run = newRunOf({ goal, request, planning }, {});
    if (isCall) run.inputs = newFacts({ ...run.inputs, [TOOL_MARK]: true });
    if (written.afterUntrusted) run.afterUntrusted = ["an earlier tool"];
    const rehearsal = new Rehearsal(written, script, compiled, run, now);
    const approvals = await rehearsal.play();
    const { session, events, problems, notes } = rehearsal;
    this.coverage.noteRun(catalog, session.state, events);
    return { ending: endingOfRun(session, run.plan, events), approvals, problems, notes };
  }

  #watched(catalog: Catalog): CompiledCatalog {
    const { policy, invoker } = this.#inForce;
    const planner = createPlanner(catalog, this.coverage.watchPlanning(policy), () => performance.now());
    return { catalog, planner, policy: this.coverage.watchRuns(policy), invoker };
  }
}
