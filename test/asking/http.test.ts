import { expect, test } from "vitest";
import { bearer, PATIENTLY, Plant, serve, statusOf } from "../server/harness.js";
import { scripted } from "./support.js";

test("the service takes a request in words, under the caller's credential", async () => {
  const plant = new Plant();
  const model = await scripted([{ json: { goal: "release", input: { id: "p2" } } }]);
  const goals = [{ id: "see", inputs: ["id"], achieve: ["record"], triggers: ["show {id}"] }];
  const site = await serve({ catalog: plant.catalog({ goals }), env: { RUMO_MODEL: "m", RUMO_MODEL_URL: model.url } });
  const ana = await site.as("ana");

  expect((await ana.planAsk("show p1")).interpretation).toMatchObject({ goal: "see", input: { id: "p1" } });
  expect(await ana.ask("show p1", PATIENTLY)).toMatchObject({ status: "COMPLETED", tenant: "acme" });
  expect(await statusOf((await site.as("vera", ["viewer"])).planAsk("let p2 go"))).toBe(403);
  expect(await statusOf(ana.ask("let p2 go"))).toBe(422);
  expect(model.requests).toHaveLength(1);
  expect(plant.writes).toEqual([]);

  const headers = { ...bearer(ana.key), "content-type": "application/json" };
  const post = (body: object) => fetch(`${site.url}/v1/runs`, { method: "POST", headers, body: JSON.stringify(body) });
  const question = await post({ ask: "show" });
  expect([question.status, await question.json()]).toMatchObject([
    422,
    { status: "NEEDS_CLARIFICATION", missing: ["id"] },
  ]);
  expect((await post({ ask: "show p1", goal: "see" })).status).toBe(400);
});
