import type { ErrorKind } from "../../model/diagnostic.js";
import type { PlanningRequest, PlanningResult } from "../../model/planning.js";

export interface PlanningJob {
  /** Sent only when it is not the catalog of the thread's last job. */
  snapshot?: string | undefined;
  request: Omit<PlanningRequest, "facts">;
  /** Encoded, since cloning would turn a `Decimal` into a plain object. */
  facts: string;
}

export type PlanningReply =
  { planning: PlanningResult } | { refusal: { kind: ErrorKind; code: string; message: string } };
