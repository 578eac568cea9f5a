import type { CommandDefinition } from "../command.js";

export const PAUSE_COMMANDS: readonly CommandDefinition[] = [];
