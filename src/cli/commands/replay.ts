import type { CommandDefinition } from "../command.js";

export const REPLAY_COMMANDS: readonly CommandDefinition[] = [];
