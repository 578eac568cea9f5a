import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { packageVersion } from "../model/package-version.js";
import { resourceMetadata } from "./auth/resource-metadata.js";
import { Health } from "./health.js";
import { CONSOLE_FOLDER, ConsoleFiles } from "./http/console.js";
import { errorReply, HttpError } from "./http/errors.js";
import { describeApi } from "./http/openapi.js";
import { Pipeline } from "./http/pipeline.js";
import { jsonReply } from "./http/reply.js";
import type { RequestContext, Route } from "./http/route.js";
import { ROUTES } from "./routes/index.js";
import { signInRoutes } from "./routes/sign-in.js";
import type { Service } from "./service.js";

interface Served {
  consoleFolder?: string | undefined;
  routes?: readonly Route[];
}

export function createApp(
  service: Service,
  { consoleFolder = CONSOLE_FOLDER, routes = ROUTES }: Served = {},
): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  const pipeline = new Pipeline(service);
  for (const route of routes) {
    app.on(route.method, route.path.replace("{id}", ":id"), (context) => pipeline.answer(route, context));
  }

  let description: object | undefined;
  app.get("/openapi.json", () => {
    description ??= describeApi(routes, packageVersion());
    return jsonReply(description).toResponse();
  });
  const health = new Health(service);
  app.get("/healthz", async ({ env }) => (await health.reply()).send(env.outgoing));
  app.route("/sign-in", signInRoutes(service));
  app.get("/.well-known/*", (context) => {
    const metadata = resourceMetadata(service, context.req.path);
    return metadata === undefined ? context.notFound() : jsonReply(metadata).toResponse();
  });

  const files = new ConsoleFiles(consoleFolder);
  app.notFound(async (context) => {
    const { method, path } = context.req;
    const file = ["GET", "HEAD"].includes(method) && files.respond(path, context.req.header("accept-encoding"));
    if (file) return file;
    // Without a credential, a route that does not exist looks like one that does.
    if (path.startsWith("/v1/")) await service.authenticator.callerOf(context.env.incoming.headers);
    return errorReply(noRoute(routes, context)).toResponse();
  });
  app.onError((error) => errorReply(error).toResponse());
  return app;
}

function noRoute(routes: readonly Route[], { req }: RequestContext): HttpError {
  const fitting = routes.filter(({ path }) => new RegExp(`^${path.replace("{id}", "[^/]+")}$`).test(req.path));
  if (fitting.length === 0) return new HttpError(404, "NO_ROUTE", "There is no such route. See /openapi.json.");
  const allow = fitting.map(({ method }) => method.toUpperCase()).join(", ");
  return new HttpError(405, "METHOD_NOT_ALLOWED", `This route takes ${allow}.`, { allow });
}
