import type { z } from "zod";
import type { capabilitySchema } from "./schema/capability.js";
import type { catalogSchema } from "./schema/catalog.js";
import type { goalSchema } from "./schema/goal.js";

/** A catalog as it is written: the file's shape, in which a handler may also be a function. */
export type CatalogDefinition = z.input<typeof catalogSchema>;
export type CapabilityDefinition = z.input<typeof capabilitySchema>;
export type GoalDefinition = z.input<typeof goalSchema>;
