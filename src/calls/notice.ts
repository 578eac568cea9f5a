import type { ModelMessage } from "ai";
import { isRecord } from "../model/facts.js";
import type { Run } from "../model/run.js";

const KINDS = [
  "AWAITING_CONFIRMATION",
  "DENIED",
  "REJECTED",
  "IN_DOUBT",
  "BLOCKED",
  "RUNNING",
  "ALREADY_DONE",
] as const;

/** What a governed tool returns in place of its result. The message is written for the model. */
export interface ToolNotice {
  rumo: (typeof KINDS)[number];
  message: string;
  runId?: string;
  /** With `AWAITING_CONFIRMATION`: what `rumo.approve` takes, and the roles that must approve. */
  fingerprint?: string;
  roles?: readonly string[];
  /** With `ALREADY_DONE`: what the earlier call returned. */
  result?: unknown;
}

export function isToolNotice(output: unknown): output is ToolNotice {
  return isRecord(output) && KINDS.some((kind) => kind === output.rumo) && typeof output.message === "string";
}

export function deniedNotice(reason: string): ToolNotice {
  return { rumo: "DENIED", message: `Nothing was done. ${reason} Do not try to reach the same effect another way.` };
}

export function repeatNotice({ runId, updatedAt }: Run, result: unknown): ToolNotice {
  const message = `An identical call was carried out at ${updatedAt}, and this is its result. It was not repeated. Call again only if it is meant to happen a second time.`;
  return { rumo: "ALREADY_DONE", message, runId, result };
}

export function blockedNotice(runId: string): ToolNotice {
  const message = `Nothing was done. An earlier call of this tool may or may not have taken effect, and this one could repeat it. A person must settle run ${runId} first. Tell the user so.`;
  return { rumo: "BLOCKED", message, runId };
}

/** The runs that this conversation has been told are in doubt. */
export function doubtsIn(messages: readonly ModelMessage[]): Set<string> {
  const parts = messages.flatMap((message) => (message.role === "tool" ? message.content : []));
  const outputs = parts.map((part) =>
    part.type === "tool-result" && part.output.type === "json" ? part.output.value : undefined,
  );
  const notices = (outputs as unknown[]).filter(isToolNotice);
  return new Set(notices.flatMap(({ rumo, runId }) => (rumo === "IN_DOUBT" && runId ? runId : [])));
}

/** For a run that has not completed. Nothing if it plainly failed: that is the tool's own error. */
export function noticeOf({ runId, status, confirmation, writes, error }: Run): ToolNotice | undefined {
  if (confirmation !== undefined) {
    const { roles, fingerprint } = confirmation;
    const who = roles.length === 0 ? "The user" : `Someone else with the role ${roles.join(", and another with ")}`;
    const message = `Nothing has been done yet. ${who} must approve run ${runId}; you cannot. Tell the user so. It is carried out when it is approved, and the same call made again then returns its result.`;
    return { rumo: "AWAITING_CONFIRMATION", message, runId, fingerprint, roles };
  }
  if (status === "RUNNING") {
    return { rumo: "RUNNING", message: "It has not ended yet. The same call made again returns its result.", runId };
  }
  if (status === "REQUIRES_REVIEW" || writes.some(({ outcome }) => outcome === "inDoubt")) {
    const message = `It may or may not have taken effect, so it is not sent again. A person must settle run ${runId}. Tell the user so. ${error?.message ?? ""}`;
    return { rumo: "IN_DOUBT", message: message.trim(), runId };
  }
  if (status === "CANCELLED")
    return { rumo: "REJECTED", message: `It was stopped by a person. ${error?.message ?? ""}`.trim(), runId };
  return error?.code === "POLICY_DENIED" ? { ...deniedNotice(error.message), runId } : undefined;
}
