import { RumoError } from "../model/diagnostic.js";
import type { Action } from "./actions/action.js";
import type { Session } from "./session.js";

/** An input that marks a run as one call of a governed tool. */
export const TOOL_MARK = "$tool";

/** A tool lives in its program's code. Anywhere else it would look deleted, and its run would fail for good. */
export function requireTool({ state, world }: Session, action: Action | undefined): void {
  if (!state.root.inputs.has(TOOL_MARK) || action?.type === "reject" || action?.type === "cancel") return;
  const missing = state.root.steps.find(
    ({ capabilityId }) => !world.catalog.capabilities.has(capabilityId) || world.lacksTool?.(capabilityId, state),
  );
  if (missing === undefined) return;
  const message = `Run ${state.runId} calls the tool "${missing.capabilityId}". Carry it on from a program that governs that tool, for the user "${state.principal.user}" or with no user or tenant.`;
  throw new RumoError("unavailable", "TOOL_NOT_GOVERNED", message);
}
