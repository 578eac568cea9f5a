import { expect, it } from "vitest";
import type { ImprovementSuggestion, Release } from "../../src/index.js";
import { bearer, eventually, type Holder, Plant, serve } from "../server/harness.js";
import { asks, eventsOf, means, says, times } from "./corpus.js";

it("analyses in the background, and lets only a reviewer of that tenant review and release", async () => {
  const site = await serve({ catalog: new Plant().catalog(), analysisMs: 30 });
  const call = async <Answer>({ key }: Holder, path: string, body?: object) => {
    const headers = { ...bearer(key), "content-type": "application/json" };
    const response = await fetch(`${site.url}/v1/learning/${path}`, {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
    });
    return { status: response.status, body: (await response.json()) as Answer };
  };
  const reviewer = await site.as("rui", ["reviewer"]);
  const events = eventsOf(times(25, 5, (index) => [says(`Espie ${index}`), asks("O quê?"), means("look")]));
  await site.service.rumo.learn.send(events, { tenant: "acme" });
  const { suggestionId, artifact } = await eventually(async () => {
    const { suggestions } = (await call<{ suggestions: ImprovementSuggestion[] }>(reviewer, "suggestions")).body;
    return suggestions[0] ?? expect.unreachable("Nothing has been analysed yet.");
  });
  expect(artifact).toEqual({ kind: "trigger", phrase: "espie {id}", goal: "look" });

  const review = (who: Holder, more = {}) =>
    call(who, `suggestions/${suggestionId}/review`, { decision: "approve", ...more });
  expect((await review(await site.as("ana"))).status).toBe(403);
  expect((await review(await site.as("bot", ["admin"], { agent: true }))).status).toBe(403);
  expect((await review(await site.as("app", ["admin"], { delegate: true }))).status).toBe(403);
  expect((await review(await site.as("rui", ["reviewer"], { tenant: "other" }))).status).toBe(404);
  expect((await review(reviewer, { artifact: { kind: "policy", text: "" } })).status).toBe(400);
  expect((await review(reviewer)).status).toBe(200);

  const release = await call<Release>(reviewer, `suggestions/${suggestionId}/release`, {});
  expect(release).toMatchObject({ status: 201, body: { status: "SHADOW", author: "rui" } });
  const move = async (action: string) =>
    (await call<Release>(reviewer, `releases/${release.body.releaseId}/${action}`, {})).body.status;
  expect([await move("advance"), await move("rollback"), await move("restore")]).toEqual([
    "CANARY",
    "ROLLED_BACK",
    "SHADOW",
  ]);
  expect((await call(reviewer, "releases")).body).toMatchObject({ releases: [{ version: 1 }] });
  expect((await fetch(`${site.url}/openapi.json`)).status).toBe(200);
}, 30_000);
