import { Clock } from "./clock.js";
import { Faults } from "./faults.js";
import { checkAccounts, checkAudit, checkCompleteness, checkUndone } from "./oracles/accounts.js";
import { Random } from "./random.js";
import { Simulation } from "./simulation.js";
import type { Stage } from "./stage.js";
import { ensure, Violation } from "./violation.js";
import type { Edition } from "./world/blueprint.js";
import { REQUESTER } from "./world/directory.js";
import { Rulebook } from "./world/rulebook.js";

/** Many times what the longest run that settles takes. */
const MOST_BOUNDARIES = 3000;

export interface SimulateOptions {
  /** Also crash at this boundary, counted from 0. */
  crashAt?: number | undefined;
  /** Hears of all that happens, with the virtual milliseconds since the start. */
  observe?: (what: string, detail: unknown, atMs: number) => void;
}

export interface Verdict {
  boundaries: number;
  violation?: Violation;
}

/** Takes one run from its start to its end. The same seed and options always give the same history. */
export async function simulate(seed: number, { crashAt, observe }: SimulateOptions = {}): Promise<Verdict> {
  const rulebook = Rulebook.forSeed(seed);
  const { blueprint } = rulebook;
  const random = new Random(seed);
  const clock = new Clock();
  const startedAt = clock.now;
  const note: Stage["note"] = (what, detail) => observe?.(what, detail, clock.now - startedAt);
  const stage: Stage = { blueprint, random, clock, faults: new Faults(random), note };
  const simulation = new Simulation(stage, await rulebook.rules(blueprint.editions[0] as Edition));

  let boundaries = 0;
  try {
    simulation.start();
    for (; !simulation.ended; boundaries++) {
      ensure(boundaries < MOST_BOUNDARIES, "settles", "the run goes on for ever");
      if (boundaries === crashAt) simulation.crash();
      await disturb(stage, simulation, rulebook);
      const task = clock.next();
      ensure(task !== undefined, "settles", "the run waits for something that will never come");
      task();
    }
    await checkEnd(stage, simulation);
    return { boundaries };
  } catch (error) {
    if (error instanceof Violation) return { boundaries, violation: error };
    const thrown = error instanceof Error ? error.stack : error;
    return { boundaries, violation: new Violation("machine", `it threw ${thrown}`) };
  }
}

/** Faults fall more often once writes are at stake, and during waits, which pass few boundaries in much time. */
async function disturb(stage: Stage, simulation: Simulation, rulebook: Rulebook): Promise<void> {
  const { faults, random, blueprint } = stage;
  const { owner } = simulation;
  const writes = [...simulation.history.writes.values()];
  const unsettled = writes.some((write) => write.inFlight || write.outcome === "doubt");
  const weight = (owner === undefined ? 8 : 1) * (writes.length > 0 ? 3 : 1) * (unsettled ? 3 : 1);
  if (owner !== undefined && faults.strikes("crash", weight)) simulation.crash();
  if (faults.strikes("outside", weight)) simulation.things.change(owner?.dispatcher.locks ?? new Set());
  if (blueprint.total !== undefined && faults.strikes("rival", weight)) simulation.tenant.rival();
  if (faults.strikes("pause", weight)) simulation.tenant.pause();
  if (!faults.strikes("interference", weight)) return;

  const kind = random.next();
  if (kind < 0.6) simulation.people.interfere();
  else if (kind < 0.85) simulation.useRules(await rulebook.rules(random.pick(blueprint.editions)));
  else if (kind < 0.95) simulation.suspend();
  else {
    const user = random.pick([REQUESTER, "supervisor", "both"]);
    stage.note("credential revoked", user);
    simulation.directory.remove(user);
  }
}

async function checkEnd({ blueprint, note }: Stage, simulation: Simulation): Promise<void> {
  const { journal, service, history } = simulation;
  if (journal.events.length === 0) return;
  service.settle();
  const run = simulation.view();
  for (const { outcome } of run.writes) note(`ended with a write ${outcome}`);
  for (const { outcome } of run.items ?? []) note(`ended with an item ${outcome}`);
  const required = (id: unknown = simulation.corrected.id ?? "a"): string[] =>
    blueprint.works.filter((work) => {
      const maySkip = service.designOf(work)?.skippable && simulation.things.get(String(id)).wasEverDone;
      return work !== blueprint.conditional && !maySkip;
    });
  checkAccounts(run, service, history);
  checkCompleteness(run, service, required);
  if (blueprint.onFailure === "compensate") checkUndone(run, history);
  await checkAudit(journal, service);
}

export function replayCommand(seed: number, crashAt?: number): string {
  return `npm run simulate -- --seed ${seed}${crashAt === undefined ? "" : ` --crash-at ${crashAt}`}`;
}
