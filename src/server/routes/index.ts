import type { Route } from "../http/route.js";
import { actionRoutes } from "./actions.js";
import { adminRoutes } from "./admin.js";
import { agentRoutes } from "./agents.js";
import { catalogRoutes } from "./catalog.js";
import { eventRoutes } from "./events.js";
import { keyRoutes } from "./keys.js";
import { learningRoutes } from "./learning.js";
import { mcpRoutes } from "./mcp.js";
import { metricsRoutes } from "./metrics.js";
import { planModeRoutes } from "./plan-mode.js";
import { planRoutes } from "./plans.js";
import { releaseRoutes } from "./releases.js";
import { runRoutes } from "./runs.js";
import { suggestionRoutes } from "./suggestions.js";
import { exportTasks } from "./task-export.js";

/** Every authenticated route, under its tag in the OpenAPI description. */
export const ROUTE_GROUPS: Readonly<Record<string, readonly Route[]>> = {
  plans: planRoutes,
  runs: runRoutes,
  events: eventRoutes,
  actions: actionRoutes,
  mcp: mcpRoutes,
  "plan mode": planModeRoutes,
  catalog: catalogRoutes,
  agents: agentRoutes,
  metrics: metricsRoutes,
  learning: [...learningRoutes, exportTasks],
  suggestions: suggestionRoutes,
  releases: releaseRoutes,
  keys: keyRoutes,
  administration: adminRoutes,
};
