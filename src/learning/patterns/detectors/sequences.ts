import { templatesFor } from "../../../planner/templates/registry.js";
import type { Chance, Detector } from "../detector.js";
import { goalFor } from "../goals.js";
import type { TaskView } from "../task-view.js";

const LONGEST = 6;
/** Of a longer task, only the first calls are read. */
const MOST_CALLS = 40;
const APART = "\0";

/** The tasks that made the same calls, in any order. */
interface Bag {
  calls: ReadonlyMap<string, number>;
  size: number;
  tasks: number;
}

function callsOf({ record }: TaskView): string[] {
  const made = record.operations.filter(({ status }) => status !== "FAILED");
  return made.slice(0, MOST_CALLS).map(({ capabilityId }) => capabilityId);
}

/** A call that is only repeated is a loop, and no workflow. */
function windowsOf(calls: readonly string[]): string[] {
  const windows = new Set<string>();
  for (const [start, first] of calls.entries()) {
    let window = first;
    for (let end = start + 1; end < Math.min(calls.length, start + LONGEST) && calls[end] !== calls[end - 1]; end++) {
      window += APART + calls[end];
      windows.add(window);
    }
  }
  return [...windows];
}

/** An upper bound on the chance that these calls, shuffled, hold the sequence. */
function chanceIn({ calls, size }: Bag, sequence: readonly string[]): number {
  let chance = size - sequence.length + 1;
  for (const [index, call] of sequence.entries()) {
    const left = (calls.get(call) ?? 0) - sequence.slice(0, index).filter((earlier) => earlier === call).length;
    if (left <= 0) return 0;
    chance *= left / (size - index);
  }
  return Math.min(1, chance);
}

/** Its base rate is that of each task's own calls in a random order, so popular capabilities alone prove nothing. */
export function frequentSequences(): Detector {
  const bags = new Map<string, Bag>();
  const remember = (calls: readonly string[]): void => {
    const key = calls.toSorted().join(APART);
    let bag = bags.get(key);
    if (bag === undefined) {
      const counts = new Map<string, number>();
      for (const call of calls) counts.set(call, (counts.get(call) ?? 0) + 1);
      bag = { calls: counts, size: calls.length, tasks: 0 };
      bags.set(key, bag);
    }
    bag.tasks += 1;
  };

  return {
    name: "frequent-sequence",
    category: "CAPABILITY",
    family: "sequence",
    repeats: true,
    observe(task) {
      const calls = callsOf(task);
      if (calls.length < 2) return [];
      remember(calls);
      const detail = task.intent && JSON.stringify([task.intent, ...new Set(calls.toSorted())]);
      return [{ subject: "", signs: windowsOf(calls), detail }];
    },
    chance(sign): Chance {
      const sequence = sign.split(APART);
      let trials = 0;
      let expected = 0;
      for (const bag of bags.values()) {
        const chance = chanceIn(bag, sequence);
        if (chance > 0) trials += bag.tasks;
        expected += chance * bag.tasks;
      }
      return { trials, rate: expected / trials };
    },
    worth: (sign, tasks) => tasks * (sign.split(APART).length - 1),
    advise({ sign, tasks, detail }, catalog) {
      const sequence = sign.split(APART);
      const [intent = "", ...steps] = JSON.parse(detail ?? "[]") as string[];
      const served = goalFor(catalog, intent);
      const goal = catalog && served && templatesFor(catalog, served).length > 0 ? undefined : served;
      return {
        problem: `${sequence.join(" → ")} ran in this order in ${tasks} tasks.`,
        remedy:
          goal === undefined
            ? "Offer it as one composite capability."
            : `Make it a template of ${goal}, or one composite capability.`,
        resources: sequence,
        artifact: goal === undefined ? undefined : { kind: "template", goal, steps },
      };
    },
  };
}
