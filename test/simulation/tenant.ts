import type { RunEvent } from "../../src/model/events.js";
import type { Journal } from "./engine/journal.js";
import { RuleMemory } from "./engine/rule-memory.js";
import { Books, type Demand } from "./oracles/books.js";
import { type PauseFilter, PauseWatch } from "./oracles/pauses.js";
import type { Stage } from "./stage.js";
import { ensure } from "./violation.js";
import { amountOf, isInTotal } from "./world/blueprint.js";
import { REQUESTER } from "./world/directory.js";
import type { Service } from "./world/service.js";

const THINGS = ["a", "b", "c", "d"];
const FILTERS: PauseFilter[] = [
  {},
  {},
  { capability: "w0" },
  { capability: "w1*" },
  { capability: "*.undo" },
  { requester: REQUESTER },
  { requester: "someone else" },
];

/** What a run shares with the rest of its tenant: a total that rivals draw on too, and pauses. It judges both. */
export class Tenant {
  readonly memory = new RuleMemory();
  /** The steps whose latest intent took the total above the figure that calls for a person. */
  readonly needApproval = new Set<string>();
  private readonly books: Books | undefined;
  private readonly watch: PauseWatch;
  private readonly steps = new Map<string, string>();
  private serial = 0;

  constructor(
    private readonly stage: Stage,
    private readonly journal: Journal,
    private readonly service: Service,
  ) {
    const { blueprint, clock, note } = stage;
    this.books = blueprint.total && new Books(blueprint.total, () => clock.now, note);
    this.watch = new PauseWatch(note);
  }

  /** Another run writes, if there is room. Its write may be refused a little later. */
  rival(): void {
    const { books } = this;
    const { blueprint, random, clock, note } = this.stage;
    if (books === undefined || blueprint.total === undefined) return;
    const { keyed, sums, cap } = blueprint.total;
    const [subject, adds] = [random.pick(["a", "a", "b"]), sums ? random.between(1, 3) : 1];
    if (books.figure(subject, clock.now) + adds > cap) return;
    const count = { stepId: `rival ${++this.serial}`, at: clock.now, ref: "" };
    const entry = books.enter({ work: count.stepId, subject, amount: adds }, clock.now);
    this.memory.count([{ ...count, claims: [{ id: "used", by: keyed ? subject : "", adds }] }]);
    note("rival wrote", entry);
    if (random.chance(0.5)) return;
    clock.after(random.between(1, random.pick([50, 5000])), () => {
      entry.offAt = clock.now;
      this.memory.count([{ ...count, claims: [] }]);
    });
  }

  pause(): void {
    const { random, clock, note } = this.stage;
    const pause = { ...random.pick(FILTERS), id: String(++this.serial), reason: "An incident", by: "admin", at: "" };
    this.memory.pauses = [...this.memory.pauses, pause];
    this.watch.inForce.add(pause);
    note("pause", pause);
    clock.after(random.between(1, random.pick([50, 1000, 10_000])), () => {
      this.memory.pauses = this.memory.pauses.filter((other) => other !== pause);
      this.watch.inForce.delete(pause);
      note("unpause", pause.id);
    });
  }

  /** Is given each commit, once the memory has its counts. */
  judge(events: readonly RunEvent[]): void {
    const { books } = this;
    const { blueprint, clock } = this.stage;
    for (const event of events) this.watch.follow(REQUESTER, event);
    this.watch.judgeIntents();
    if (books === undefined || blueprint.total === undefined) return;

    for (const event of events) this.follow(books, event);
    for (const { work } of books.judgeIntents(clock.now)) this.needApproval.add(this.steps.get(work) ?? "");
    const { keyed, withinMs } = blueprint.total;
    for (const thing of THINGS) {
      const { used } = this.memory.standing({ id: "used", by: keyed ? thing : "", from: clock.now - withinMs + 1 });
      const figure = books.figure(thing, clock.now);
      ensure(used === figure, "figure", `${thing} has used ${figure}, and the store says ${used}`);
    }
    for (const { design, thing } of this.service.applied) {
      if (!isInTotal(blueprint, design) || this.service.find(design.work, thing, true) !== undefined) continue;
      const { work } = demandOf(design.work, thing);
      ensure(
        books.standing.some((entry) => entry.work === work),
        "figure",
        `${work} stands, and is in no total`,
      );
    }
  }

  private follow(books: Books, event: RunEvent): void {
    const demand = event.type === "PLAN_STEP_STARTED" ? this.demandIn(event) : undefined;
    books.follow("run", event, demand);
    if (event.type === "PLAN_STEP_STARTED" && demand !== undefined) {
      this.steps.set(demand.work, event.stepId);
      this.needApproval.delete(event.stepId);
    }
    const denied = event.type === "STEP_DENIED" ? this.demandIn(event) : undefined;
    if (event.type !== "STEP_DENIED" || denied === undefined) return;
    const { each, works } = this.stage.blueprint;
    const things = [...new Set(each?.ids ?? [denied.subject])];
    const ahead = things.flatMap((thing) => works.map((work) => demandOf(work, thing)));
    books.judgeDenial(event, denied, ahead);
  }

  private demandIn({ capabilityId, facts }: RunEvent<"PLAN_STEP_STARTED" | "STEP_DENIED">): Demand | undefined {
    const { blueprint } = this.stage;
    const design = blueprint.writes.find(({ id }) => id === capabilityId);
    if (design === undefined || !isInTotal(blueprint, design)) return undefined;
    return demandOf(design.work, String(this.journal.valueOf(facts?.find(([name]) => name === "id")?.[1] ?? "")));
  }
}

function demandOf(work: string, thing: string): Demand {
  return { work: `${work} of ${thing}`, subject: thing, amount: amountOf(thing) };
}
