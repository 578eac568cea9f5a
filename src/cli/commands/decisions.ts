import type { CommandDefinition } from "../command.js";

export const DECISION_COMMANDS: readonly CommandDefinition[] = [];
