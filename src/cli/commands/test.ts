import type { CommandDefinition } from "../command.js";

export const TEST_COMMANDS: readonly CommandDefinition[] = [];
