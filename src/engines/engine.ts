import type { LocalEngine } from "./local/engine.js";

/** What the facade asks of whatever drives runs. */
export type Engine = Pick<LocalEngine, "start" | "resume" | "join" | "recover">;
