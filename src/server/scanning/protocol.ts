import type { RumoError } from "../../model/diagnostic.js";
import type { ScanName } from "./scans.js";

export interface ScanJob {
  id: number;
  name: ScanName;
  options: unknown;
  /** The catalog, for an analysis, unless the thread already has it. */
  snapshot?: string | undefined;
}

export type ScanRequest = ScanJob | "close";

export type ScanReply = { id: number } & (
  | { result: unknown }
  | { refusal: Pick<RumoError, "kind" | "code" | "message" | "diagnostics"> }
  | { failure: unknown }
);
