import { describe, expect, it } from "vitest";
import { remoteMethods } from "../../src/client/remote.js";
import { ROUTES as CLIENT_ROUTES } from "../../src/client/routes.js";
import { RUN_STATUSES } from "../../src/model/run.js";
import type { Context } from "../../src/operations/context.js";
import { anyObject, choice, name, wholeNumber } from "../../src/operations/fields.js";
import type { Identity } from "../../src/operations/identity.js";
import { methodsOf } from "../../src/operations/methods.js";
import { operation, remoteRoutesOf } from "../../src/operations/operation.js";
import { OPERATIONS } from "../../src/rumo.js";
import { createApp } from "../../src/server/app.js";
import { routesOf } from "../../src/server/routes/declared.js";
import { open } from "../runs/harness.js";
import { Plant, serve } from "../server/harness.js";
import { listenFor } from "./listen.js";

const ADDED = {
  stats: {
    count: operation({
      args: ["goal"],
      input: { goal: name, status: choice(RUN_STATUSES).optional(), limit: wholeNumber(1, 9).optional() },
      http: {
        id: "count",
        method: "get",
        path: "/v1/counts/{id}",
        access: "read",
        summary: "Count",
        answer: anyObject,
      },
      load:
        async () =>
        async (_context: Context, goal: string, options: Identity & { status?: string; limit?: number }) => ({
          goal,
          ...{ status: options.status, limit: options.limit, user: options.user },
        }),
    }),
  },
};

describe("an operation that is declared once", () => {
  const answer = { goal: "a/b", status: "FAILED", limit: 3, user: "ana" };

  it("is a method of the library, with its checks", async () => {
    const { count } = methodsOf(ADDED, {}).stats;
    expect(await count("a/b", { status: "failed" as never, limit: 3, user: "ana" })).toEqual(answer);
    await expect(count("g", { limit: 10 })).rejects.toThrow('"limit" must be a whole number from 1 to 9.');
    await expect(count("g", { staus: "FAILED" } as never)).rejects.toThrow('Did you mean "status"?');
    await expect(count("")).rejects.toMatchObject({ code: "INVALID_OPTION" });
  });

  it("is a route, is described, and is a method of the client", async () => {
    const site = await serve({ catalog: new Plant().catalog() });
    const url = await listenFor(createApp(site.service, { routes: routesOf(ADDED) }));
    const clientOf = ({ key }: { key: string }) =>
      remoteMethods<typeof ADDED>({ url, key }, remoteRoutesOf(ADDED)).stats;
    const { count } = clientOf(await site.as("ana"));
    expect(await count("a/b", { status: "FAILED", limit: 3 })).toEqual(answer);
    await expect(count("g", { limit: 10 })).rejects.toMatchObject({ status: 400 });
    await expect(clientOf(await site.as("bot", [], { agent: true })).count("g")).rejects.toMatchObject({ status: 403 });

    const { paths } = await (await fetch(`${url}/openapi.json`)).json();
    expect(paths["/v1/counts/{id}"].get.parameters).toContainEqual(
      expect.objectContaining({ name: "limit", in: "query", schema: { type: "integer", minimum: 1, maximum: 9 } }),
    );
  });
});

it("the client's table of routes is that of the declarations", () => {
  expect(CLIENT_ROUTES).toEqual(remoteRoutesOf(OPERATIONS));
});

it.each(["plan", "simulate", "run"] as const)(
  "%s refuses a wrong value, also of an option that it ignores",
  async (method) => {
    const rumo = await open(new Plant().catalog());
    await expect(rumo[method]("look", { input: { id: "p1" }, until: "bogus" as never })).rejects.toThrow(
      '"until" must be one of settled, idle, stored.',
    );
  },
);
