import type { CatalogDefinition } from "../../src/catalog/definition.js";
import { loadCatalog } from "../../src/catalog/load.js";
import type { Call } from "../../src/model/call.js";
import { newFacts } from "../../src/model/facts.js";
import type { CallOutcome } from "../../src/model/failure.js";
import { NoPlanError } from "../../src/model/no-plan.js";
import type { Principal } from "../../src/model/principal.js";
import type { Run } from "../../src/model/run.js";
import { createPlanner, type Planner } from "../../src/planner/planner.js";
import { loadPolicy } from "../../src/policy/engine.js";
import type { Action } from "../../src/runtime/actions/action.js";
import { act, changeWorld, receive, resumeRun, startRun, tick } from "../../src/runtime/machine.js";
import type { Command, Input } from "../../src/runtime/protocol.js";
import { Session, type World } from "../../src/runtime/session.js";
import { viewRun } from "../../src/runtime/view/run.js";
import { Journal, RUN_ID, SECRET } from "./engine/journal.js";

export const REQUESTER: Principal = { tenant: "default", user: "requester", roles: [] };
const OPTIONS = { random: (): number => 0.5 };

/** Says how a call ends. `"pending"` leaves it unanswered. */
export type Replies = (call: Call) => CallOutcome | "pending";
type Rules = World & { planner: Planner };

async function rulesOf(definition: CatalogDefinition): Promise<Rules> {
  const catalog = await loadCatalog(definition);
  const policy = await loadPolicy(catalog.policies);
  return { catalog, policy, planner: createPlanner(catalog, policy, () => 0) };
}

/** Drives the machine by hand through one history, toward the goal `main`. Each move goes on until the run rests. */
export class Scenario {
  readonly journal = new Journal();
  readonly commands: Command[] = [];
  /** What locks report. */
  writtenByOthers: readonly string[] = [];
  private now = 0;

  private constructor(
    public session: Session,
    private rules: Rules,
    public replies: Replies,
  ) {}

  static async start(definition: CatalogDefinition, replies: Replies, input: object = {}): Promise<Scenario> {
    const rules = await rulesOf(definition);
    const request = { goalId: "main", principal: REQUESTER, preferences: {} };
    const inputs = newFacts({ ...input });
    const planning = rules.planner.plan({ ...request, now: 0, facts: inputs, runnable: true });
    if (planning.selectedPlan === undefined) throw new NoPlanError(planning);
    const onFailure = rules.catalog.goals.get("main")?.onFailure ?? "compensate";
    const run = { ...request, runId: RUN_ID, secret: SECRET, inputs, onFailure, plan: planning.selectedPlan };
    const scenario = new Scenario(startRun(run, rules, OPTIONS, 0), rules, replies);
    scenario.drive();
    return scenario;
  }

  get run(): Run {
    return viewRun(this.session.state, this.session.vault);
  }

  /** The capabilities of the writes that the machine has asked for, in order. */
  get writes(): string[] {
    return this.commands.flatMap((each) => (each.type === "call" && each.call.write ? [each.call.capabilityId] : []));
  }

  /** A new owner takes the run from the journal. Whatever was in flight is lost. */
  resume(action?: Action): Run {
    const { state, vault } = this.journal.load();
    this.session = new Session(state, vault, this.rules, OPTIONS);
    resumeRun(this.session, { action }, ++this.now);
    return this.drive();
  }

  approve(by: Principal = REQUESTER): Run {
    return this.resume({ type: "approve", by, fingerprint: this.run.confirmation?.fingerprint ?? "" });
  }

  /** Acts through the present owner. */
  act(action: Action): Run {
    act(this.session, action, ++this.now);
    return this.drive();
  }

  /** Ends the calls that were left pending. */
  answerPending(outcome: CallOutcome): Run {
    for (const [ticket, { steps }] of [...this.session.outstanding]) {
      receive(this.session, { type: "called", ticket, outcomes: steps.map(() => outcome) }, this.now);
    }
    return this.drive();
  }

  wait(ms: number): Run {
    this.now += ms;
    tick(this.session, this.now);
    return this.drive();
  }

  async useCatalog(definition: CatalogDefinition): Promise<void> {
    this.rules = await rulesOf(definition);
    changeWorld(this.session, this.rules, ++this.now);
    this.drive();
  }

  private drive(): Run {
    const queue = this.session.takeCommands();
    for (const command of queue) {
      this.commands.push(command);
      const input = this.answerTo(command);
      if (input !== undefined) receive(this.session, input, this.now);
      queue.push(...this.session.takeCommands());
    }
    this.journal.append(this.session.takeRecords());
    return this.run;
  }

  private answerTo(command: Command): Input | undefined {
    const { ticket } = command;
    if (command.type === "lock") return { type: "locked", ticket, changed: this.writtenByOthers };
    if (command.type === "takeUnits") return { type: "unitsTaken", ticket };
    if (command.type === "replan") {
      const { request } = command;
      const planning = this.rules.planner.plan({ ...request, goalId: request.goalId ?? "" });
      return { type: "replanned", ticket, planning };
    }
    if (command.type !== "call") return undefined;
    const outcome = this.replies(command.call);
    return outcome === "pending"
      ? undefined
      : { type: "called", ticket, outcomes: command.call.items.map(() => outcome) };
  }
}
