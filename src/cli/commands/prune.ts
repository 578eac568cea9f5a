import type { CommandDefinition } from "../command.js";

export const PRUNE_COMMANDS: readonly CommandDefinition[] = [];
