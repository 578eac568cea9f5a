import type { RunStatus } from "../model/run.js";
import { identityOfTool } from "../model/tool-call.js";
import type { RunKey } from "./store.js";

/** A run as the call protocol files it. `calls/protocol.ts` defines the words. */
export interface FiledCall {
  runId: string;
  user: string;
  status: RunStatus;
  lane: string | undefined;
  /** Absent, with an `ordinal` of 0, for a run that is in no series. */
  series: string | undefined;
  family: string | undefined;
  ordinal: number;
  /** Rises with each run that is created. */
  order: number;
  /** A digest of its input after each amendment. */
  amendedTo: readonly string[];
  /** When its caller was first given its ending. */
  toldAt: number | undefined;
  receipt: string | undefined;
  struck: boolean;
}

interface Driver {
  /** It is known to be alive now. One on another machine is only known to have been when it last renewed its lease. */
  isCertain: boolean;
  epoch: number;
  leaseUntil: number;
}

/** A run of a lane that is under way or in review. */
export interface OpenCall {
  runId: string;
  tool: string | undefined;
  /** Absent if no process drives it, or one has just taken it and has yet to store what became of its writes. */
  driver: Driver | undefined;
}

export interface DueCall extends RunKey {
  user: string;
  tool: string;
}

/** What stands for any tool and any lane, on a run that was stored before those were kept. */
export const UNRECORDED = "";

/** The kind of the records in which format 1 kept calls. */
export const FORMER_CALLS = "tool-call";

export function isOfTool({ tool }: OpenCall, toolId: string | undefined): boolean {
  return identityOfTool(tool) === identityOfTool(toolId) || tool === UNRECORDED;
}

/** Finds runs by the calls that started them. */
export interface CallIndex {
  find(run: RunKey): Promise<FiledCall | undefined>;
  /** The run at that place of a series, or with no `ordinal` its latest. A struck run has no place. */
  at(tenant: string, series: string, ordinal?: number): Promise<FiledCall | undefined>;
  /** In order, from that place on: the runs of a series that are among these, or whose receipt starts with that mark. */
  among(
    tenant: string,
    series: string,
    which: { from: number; runIds: readonly string[]; mark: string },
  ): Promise<FiledCall[]>;
  /** Latest first: the runs of a family that were amended to the input with that digest. Few families have any. */
  amendedTo(tenant: string, family: string, digest: () => string): Promise<FiledCall[]>;
  /** Whether a person has rejected or cancelled a run at that place. */
  wasStoppedAt(tenant: string, series: string, ordinal: number): Promise<boolean>;
  /** Whether it has any record of the kind `FORMER_CALLS`. */
  hasFormerCalls(tenant: string): Promise<boolean>;
  openIn(tenant: string, user: string, lane: string): Promise<OpenCall[]>;
  /** Across tenants: the calls of governed tools that are due, and that no live process drives. */
  due(): Promise<DueCall[]>;
  /** Across tenants: those of these runs that have ended. */
  ended(runIds: readonly string[]): Promise<string[]>;
  /** Only the first telling sets the time. */
  noteTold(run: RunKey, told: { at: number; struck: boolean; receipt?: string | undefined }): Promise<void>;
}
