import type { ToolNotice } from "../calls/notice.js";
import { identityOfTool } from "../model/tool-call.js";
import { type Offer, REPEAT_TOOL } from "./offer.js";
import { type OwnCall, ownCall } from "./own-call.js";
import type { Session } from "./session.js";

// Roots do not make a call new, or adding a folder would have every write sent again. But under other roots a relative
// path names another file, and only the agent can tell whether it does. So it is told, and no question is asked for it.

export async function isUnderOtherRoots(session: Session, offer: Offer, runId: string): Promise<boolean> {
  return hasOtherRoots(session, offer, await ownCall(session, runId));
}

export function hasOtherRoots({ context }: Session, offer: Offer, { name, toolId }: OwnCall): boolean {
  const tool = offer.tools.get(name);
  const here = tool && context.tools.idOf(tool);
  return here !== toolId && identityOfTool(here) === identityOfTool(toolId);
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
