import type { ToolNotice } from "../calls/notice.js";
import { identityOfTool } from "../model/tool-call.js";
import { loadNamedRun } from "../runs/reading.js";
import { toolOf } from "../runtime/state/run-state.js";
import type { LoadedRun } from "../store/load-run.js";
import { type Offer, REPEAT_TOOL } from "./offer.js";
import type { Session } from "./session.js";

// Roots do not make a call new, or adding a folder would have every write sent again. But under other roots a relative
// path names another file, and only the agent can tell whether it does. So it is told, and no question is asked for it.

export async function isUnderOtherRoots(session: Session, offer: Offer, runId: string): Promise<boolean> {
  return hasOtherRoots(session, offer, await loadNamedRun(session.context, runId, session.principal));
}

export function hasOtherRoots({ context }: Session, offer: Offer, { stored, state }: LoadedRun): boolean {
  const tool = offer.tools.get(toolOf(state));
  const here = tool && context.tools.idOf(tool);
  return here !== stored.tool && identityOfTool(here) === identityOfTool(stored.tool);
}

/** In place of the notice of a run that was asked for under other roots. */
export function underOtherRoots(notice: ToolNotice): ToolNotice {
  const { rumo } = notice;
  const isDone = rumo === "ALREADY_DONE";
  if (!isDone && rumo !== "AWAITING_CONFIRMATION" && rumo !== "RUNNING") return notice;
  const state = isDone ? "was carried out" : "waits to be carried out";
  const message =
    `Nothing was done here. An identical call ${state} under other roots, where a relative path names another file. ` +
    `If you mean another file, call again with its absolute path${isDone ? `, or call ${REPEAT_TOOL} with this run id` : ""}.`;
  return { ...notice, message };
}
