import type { ToolNotice } from "rumo";

export interface Transfer {
  to: string;
  amount: number;
}

/** Where an agent runs. It is plain data, so that another process can be given it. */
export interface Setting {
  /** The path of the catalog. The store is beside it. */
  catalog: string;
  bankUrl: string;
  /** A model that calls what its prompt lists, and then says what it was given. See `model.ts`. */
  modelUrl: string;
}

export interface Reply {
  /** The tool's result or a notice, as the model was given it, or as the agent was paused with it. */
  told: Partial<ToolNotice> & Record<string, unknown>;
  /** All that a program would have stored to go on with this conversation. */
  saved: string;
}

/** A program that has the bank's tools under Rumo, and acts for the user `ana`. */
export interface Agent {
  /** One turn from the start of that conversation, in which the model calls `transfer` once. */
  transfer(input: Transfer, scope: string): Promise<Reply>;
  /** Goes on after a wait, with no new prompt. `isApproved` is for a caller that chooses how long to wait for the ending. */
  resume(saved: string, expected: { isApproved: boolean }): Promise<Reply>;
  close(): Promise<void>;
}

/** A file of `drivers/` exports one of these as `start`. */
export type Start = (setting: Setting) => Promise<Agent>;
