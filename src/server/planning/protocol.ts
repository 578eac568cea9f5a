import type { ErrorKind } from "../../model/diagnostic.js";
import type { PlanningRequest, PlanningResult } from "../../model/planning.js";

export interface PlanningJob {
  /** Sent only when it is not the catalog of the thread's last job. */
  snapshot?: string | undefined;
  request: PlanningRequest;
}

export type PlanningReply =
  { planning: PlanningResult } | { refusal: { kind: ErrorKind; code: string; message: string } };
