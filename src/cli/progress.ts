import type { RunEvent } from "../model/events.js";
import { count, duration } from "./terminal/figures.js";
import { capped, indent } from "./terminal/layout.js";
import { showLive } from "./terminal/live-region.js";
import { isTerminal, type Output } from "./terminal/output.js";
import { cyan, dim, green, joined, red, type Text, yellow } from "./terminal/text.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const ROWS = 6;

interface ActiveStep {
  capabilityId: string;
  since: number;
  sleepsUntil?: number;
}

/** The steps in flight and the last few that ended: its size does not grow with the run. */
export class Progress {
  readonly #active = new Map<string, ActiveStep>();
  readonly #recent: Text[] = [];
  #done = 0;
  #startedAt: number | undefined;

  add(event: RunEvent): void {
    this.#startedAt ??= event.at;
    switch (event.type) {
      case "PLAN_STEP_STARTED":
        this.#active.set(event.stepId, { capabilityId: event.capabilityId, since: event.at });
        break;
      case "PLAN_STEP_COMPLETED":
      case "PLAN_STEP_SKIPPED":
        this.#done += 1;
        this.#end(event, green("✓"), "");
        break;
      case "PLAN_STEP_FAILED":
        this.#end(event, red("✗"), red(event.class, event.retryAt === undefined ? "" : ", will be tried again"));
        break;
      case "PLAN_STEP_DEFERRED": {
        const capabilityId = this.#active.get(event.stepId)?.capabilityId ?? event.stepId;
        this.#active.set(event.stepId, { capabilityId, since: event.at, sleepsUntil: event.until });
        break;
      }
      case "PLAN_STEP_INTERRUPTED":
        this.#active.delete(event.stepId);
        break;
      case "PLAN_REPLANNED":
        this.#remember(yellow(`↻ replanned after ${event.reason}`));
        break;
    }
  }

  view(frame: number, now: number): Text[] {
    if (this.#startedAt === undefined) return [];
    const spinner = cyan(SPINNER.charAt(frame % SPINNER.length));
    const active = capped([...this.#active.values()], ROWS, (steps) =>
      steps.map(({ capabilityId, since, sleepsUntil }) => {
        const time = duration(Math.max(0, sleepsUntil === undefined ? now - since : sleepsUntil - now));
        return [spinner, " ", capabilityId, dim(sleepsUntil === undefined ? `  ${time}` : `  sleeps for ${time}`)];
      }),
    );
    const totals = [`${count(this.#done, "step")} done`, `${this.#active.size} under way`];
    return indent([...this.#recent, ...active, dim(joined([...totals, duration(now - this.#startedAt)], " · "))]);
  }

  #end(event: { stepId: string; capabilityId: string; at: number }, mark: Text, note: Text): void {
    const since = this.#active.get(event.stepId)?.since ?? event.at;
    this.#active.delete(event.stepId);
    this.#remember([mark, " ", event.capabilityId, dim(`  ${duration(event.at - since)}  `), note]);
  }

  #remember(line: Text): void {
    if (this.#recent.push(line) > ROWS) this.#recent.shift();
  }
}

/** Shows the events that it is given, where a person watches a terminal. */
export function showProgress(output: Output): { add(event: RunEvent): void; stop(): void } {
  if (output.json || !isTerminal(process.stdout) || !isTerminal(process.stderr)) return { add() {}, stop() {} };
  const progress = new Progress();
  return { add: (event) => progress.add(event), stop: showLive((frame) => progress.view(frame, Date.now())) };
}
