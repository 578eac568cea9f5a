import type { RunEvent } from "../../model/events.js";
import { wire } from "./graph.js";
import type { RunState } from "./run-state.js";
import { Step } from "./step.js";

/** A copy starts as a read that was reopened. It is not among its track's steps, so no replan or stop touches it. */
export function readsCopied(state: RunState, { stepId, readIds, facts, force, at }: RunEvent<"READS_COPIED">): void {
  const write = state.step(stepId);
  const copies = new Map<Step | undefined, Step>();
  for (const read of readIds.map((id) => state.step(id))) {
    const copy = new Step(`${stepId}.read${state.position}.${copies.size}`, read.capabilityId, "read", write.track);
    const { planned, used, outputs, observedAt, checkedAfterWaits, endedAt = at } = read;
    copy.planned = planned;
    Object.assign(copy.edit(), { used, outputs, observedAt, checkedAfterWaits });
    copy.copyFor = write;
    copy.afterWrite = true;
    // What was read before a write is no evidence of what that write left.
    copy.reopened = write.compensates === undefined && !force ? "ifStale" : "always";
    copy.edit().earlierCall = { used, endedAt };
    copies.set(read, copy);
    state.steps.add(copy);
    write.track.unfinished++;
  }
  for (const [read, copy] of copies) {
    // What is not copied is taken as it stands, whatever becomes of its step.
    copy.relink().sources = (read?.sources ?? []).map((source) =>
      source.step === undefined || copies.has(source.step)
        ? { ...source, step: copies.get(source.step) }
        : { ...source, step: undefined, fixed: source.step.output(source.fact) },
    );
    wire(state, copy, [...new Set(copy.sources.flatMap(({ step }) => step ?? []))], []);
  }
  write.hasOtherSubject = false;
  write.copies = {
    waits: state.waitsOf(write.track),
    steps: [...copies.values()],
    sources: facts.map(([name, readId, fact, path]) => ({
      name,
      fact,
      path,
      step: copies.get(state.step(readId)),
    })),
  };
}
