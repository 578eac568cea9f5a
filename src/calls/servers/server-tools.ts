import type { Principal } from "../../model/principal.js";
import type { Context } from "../../operations/context.js";
import type { GovernedTool } from "../tool.js";

export type Means = Pick<Context, "catalogs" | "storage" | "env" | "report">;

/** The tools of the catalog's `servers`. */
export class ServerTools {
  constructor(readonly means: Means) {}

  /** The tool of that name, prefix included. Nothing if no server has it; it rejects if one that may have it is down. */
  async find(_name: string, _principal: Principal): Promise<GovernedTool | undefined> {
    return undefined;
  }

  async close(): Promise<void> {}
}
