import type { EventData } from "../../model/events.js";
import type { Plan } from "../../model/plan.js";
import { adoptPlan } from "./adopt-plan.js";
import { Archive } from "./recorded.js";
import type { RunState } from "./run-state.js";
import { Step } from "./step.js";
import { prefixOf } from "./step-index.js";
import { Track } from "./track.js";

/** Makes the tracks of a run's items. Their plan is wired once, as a pattern that each shares until its own course differs. */
export class ItemList {
  readonly tracks: Track[] = [];
  private readonly pattern: Track;
  private readonly archive = new Archive();

  constructor(state: RunState, plan: Plan) {
    const scratch = state.blank();
    adoptPlan(scratch, scratch.root, plan);
    this.pattern = scratch.root;
  }

  add({ goalId, onFailure }: EventData["ITEMS_FOUND"]): Track {
    const { pattern } = this;
    const track = new Track(this.tracks.length, goalId, onFailure);
    const steps = pattern.steps.map((shared) => {
      const step = new Step(prefixOf(track) + shared.id, shared.capabilityId, shared.effect, track, shared);
      step.planned = shared.planned;
      step.afterWrite = shared.afterWrite;
      step.unmet = shared.unmet;
      return step;
    });
    track.archive = this.archive;
    track.follow(pattern, steps);
    track.ready = new Set(steps.filter(({ unmet }) => unmet === 0));
    this.tracks.push(track);
    return track;
  }
}
