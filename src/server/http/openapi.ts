import { OpenAPIHono, type RouteConfig, z } from "@hono/zod-openapi";
import { ACCESS_RULES } from "../../operations/operation.js";
import { errorSchema } from "../../runs/answers.js";
import { screenOf } from "../screening/screens.js";
import { DEFAULT_BODY_BYTES, MAX_DEPTH } from "./body.js";
import type { Route } from "./route.js";

const REFUSALS = {
  400: `The request is malformed, or nested past ${MAX_DEPTH} levels.`,
  401: "There is no valid credential.",
  403: "The caller may not do this.",
  404: "The caller's tenant has no such thing.",
  409: "It does not fit the present state: stale, used or ended.",
  413: `The body is over the limit: ${DEFAULT_BODY_BYTES} bytes by default.`,
  422: "There is no plan, or the plan was rejected. Nothing was stored.",
  429: "A quota is used up. Nothing was stored. See `Retry-After`.",
  503: "The service is stopping, or cannot reach its database.",
} as const;

const ON_BEHALF_OF = z.string().optional().describe("With a delegate's key: the user whom it acts for.");

/** Routes that need no credential. They tell nothing of any tenant. */
const OPEN_ROUTES = [
  ["getHealth", "/healthz", "Whether this node can serve", "application/json"],
  ["getDescription", "/openapi.json", "This description", "application/json"],
  ["getConsole", "/", "The console", "text/html"],
] as const;

export function describeApi(routes: readonly Route[], version: string): object {
  const api = new OpenAPIHono();
  api.openAPIRegistry.registerComponent("securitySchemes", "bearer", {
    type: "http",
    scheme: "bearer",
    description: "An API key, or an OIDC token.",
  });
  for (const route of routes) api.openAPIRegistry.registerPath(describeRoute(route));
  for (const [operationId, path, summary, mediaType] of OPEN_ROUTES) {
    const responses = { 200: { description: summary, content: { [mediaType]: { schema: {} } } } };
    api.openAPIRegistry.registerPath({ method: "get", path, operationId, summary, security: [], responses });
  }
  return api.getOpenAPI31Document({ openapi: "3.1.0", info: { title: "Rumo", version }, security: [{ bearer: [] }] });
}

function describeRoute(route: Route): RouteConfig {
  const { method, path, operationId, summary, body, query, answer, status = 200 } = route;
  const answers = answer instanceof z.ZodType ? { "application/json": answer } : answer;
  const content = Object.fromEntries(Object.entries(answers).map(([mediaType, schema]) => [mediaType, { schema }]));
  const refusals = [400, 401, 403, 429, 503, ...(body ? [413 as const] : []), ...(route.refusals ?? [])] as const;
  const refused = { "application/json": { schema: errorSchema } };
  const closed =
    !["decide", "review"].includes(route.access) && screenOf(route) === undefined && "It is closed to agents.";
  return {
    method,
    path,
    operationId,
    summary,
    description: [route.description, `Open to ${ACCESS_RULES[route.access]}.`, closed].filter(Boolean).join(" "),
    tags: [path.split("/")[2] ?? "metrics"],
    request: {
      params: path.includes("{id}") ? z.object({ id: z.string() }) : undefined,
      query,
      headers: z.object({ ...route.headers?.shape, "Rumo-On-Behalf-Of": ON_BEHALF_OF }),
      body: body && { required: !body.safeParse({}).success, content: { "application/json": { schema: body } } },
    },
    responses: {
      [status]: { description: summary, content },
      ...Object.fromEntries(refusals.map((code) => [code, { description: REFUSALS[code], content: refused }])),
    },
  };
}
