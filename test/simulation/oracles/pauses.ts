import type { RunEvent } from "../../../src/model/events.js";
import type { Stage } from "../stage.js";
import { ensure } from "../violation.js";

/** `capability` is an id, with at most a `*` at one end. */
export interface PauseFilter {
  capability?: string;
  requester?: string;
}

/** Sees that no intent is stored under a pause. A run's journal keeps a refused one too, followed by its refusal. */
export class PauseWatch {
  /** Those that are certainly in force. */
  readonly inForce = new Set<PauseFilter>();
  private readonly suspects = new Set<string>();

  constructor(private readonly note: Stage["note"]) {}

  follow(user: string, event: RunEvent): void {
    if (event.type === "RUN_WAITING" && event.status === "PAUSED") this.note("run paused");
    if (event.type === "PLAN_STEP_INTERRUPTED" && event.withheld)
      this.note(`intent refused ${this.suspects.delete(`${event.stepId} of ${user}`) ? "by a pause" : "otherwise"}`);
    if (event.type !== "PLAN_STEP_STARTED" || event.write === undefined) return;
    const stops = ({ capability = "*", requester = user }: PauseFilter): boolean =>
      requester === user && isNamed(event.capabilityId, capability);
    if ([...this.inForce].some(stops)) this.suspects.add(`${event.stepId} of ${user}`);
    else if (this.inForce.size > 0) this.note("write passed a pause of others");
  }

  /** Once a whole commit has been followed. */
  judgeIntents(): void {
    ensure(this.suspects.size === 0, "pause", `the intent of ${[...this.suspects]} was stored under a pause`);
  }
}

function isNamed(id: string, pattern: string): boolean {
  if (pattern.startsWith("*")) return id.endsWith(pattern.slice(1));
  return pattern.endsWith("*") ? id.startsWith(pattern.slice(0, -1)) : id === pattern;
}
