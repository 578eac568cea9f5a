import type { RumoClient } from "../../../src/client/index.js";

export type DecisionFilters = NonNullable<Parameters<RumoClient["exportDecisions"]>[0]>;
export type TotalReport = Awaited<ReturnType<RumoClient["totals"]>>["totals"][number];
