import { expect, it } from "vitest";
import { open } from "../runs/harness.js";
import { analysed, asks, means, REVIEWER, says, times } from "./corpus.js";

const ADMIN = { user: "ada", roles: ["admin"] };
const saying = (text: string) => times(25, 5, () => [says(text), asks("O quê?"), means("permit.validity")]);

it("keeps a suggestion's id and review state as its evidence grows", async () => {
  const rumo = await open(undefined);
  const [{ suggestionId = "", confidence = 1 } = {}] = await analysed(rumo, saying("prazo"));
  await rumo.learn.review(suggestionId, { ...REVIEWER, decision: "reject", reason: "It is ambiguous." });
  const again = await analysed(rumo, saying("Prazo!"));
  expect(again).toMatchObject([{ suggestionId, status: "REJECTED", evidenceCount: 50, history: [{ by: "rui" }] }]);
  expect(again[0]?.confidence).toBeGreaterThan(confidence);
  await expect(rumo.learn.review(suggestionId, { ...REVIEWER, decision: "approve" })).rejects.toMatchObject({
    code: "SUGGESTION_STATE",
  });
  await expect(rumo.learn.release(suggestionId, REVIEWER)).rejects.toMatchObject({ code: "SUGGESTION_STATE" });
});

it("holds no personal data, and goes when its evidence is erased", async () => {
  const rumo = await open(undefined);
  const suggestions = await analysed(rumo, saying("prazo do CPF 529.982.247-25 ana@example.com"));
  expect(suggestions[0]?.examples).toHaveLength(3);
  expect(JSON.stringify(suggestions)).not.toMatch(/529\.982|example\.com|user-\d/);
  for (const subject of ["user-0", "user-1"]) await rumo.learn.erase({ subject });
  await rumo.learn.analyze();
  expect(await rumo.learn.suggestions()).toEqual({ suggestions: [] });
});

it.each([
  [{}, "ROLE_REQUIRED"],
  [{ ...ADMIN, agent: true }, "PERSON_REQUIRED"],
  [{ ...REVIEWER, via: "bot" }, "PERSON_REQUIRED"],
])("lets %j change nothing", async (who, code) => {
  const { learn } = await open(undefined);
  await expect(learn.review("s", { ...who, decision: "approve" })).rejects.toMatchObject({ code });
  for (const change of [learn.release, learn.promote, learn.advance, learn.rollback, learn.restore, learn.forget]) {
    await expect(change("s", who)).rejects.toMatchObject({ code });
  }
});

it("exports a task where a developer is needed", async () => {
  const rumo = await open(undefined);
  const [{ suggestionId = "" } = {}] = await analysed(rumo, saying("prazo"));
  await rumo.learn.review(suggestionId, { ...REVIEWER, decision: "approve" });
  const release = await rumo.learn.release(suggestionId, REVIEWER);
  expect(release).toMatchObject({
    status: "EXPORTED",
    artifact: { kind: "task", body: expect.stringContaining("25 of 25") },
  });
  expect(await rumo.learn.suggestion(suggestionId)).toMatchObject({ status: "IMPLEMENTED" });
  await expect(rumo.learn.advance(release.releaseId, REVIEWER)).rejects.toMatchObject({ code: "RELEASE_STATE" });
});

it("promotes only what is approved, anonymous and seen in three tenants, and then only as a proposal", async () => {
  const rumo = await open(undefined);
  const both = [...saying("prazo da permissão"), ...saying("prazo do João")];
  const found = await analysed(rumo, both, "a");
  const [plain = "", named = ""] = ["permissao", "joao"].map(
    (word) => found.find(({ summary }) => summary.includes(word))?.suggestionId,
  );
  const promote = (id: string, who = ADMIN) => rumo.learn.promote(id, { ...who, tenant: "a" });
  await expect(rumo.learn.suggestion(plain, { tenant: "b" })).rejects.toMatchObject({ kind: "notFound" });
  await expect(promote(plain)).rejects.toMatchObject({ code: "SUGGESTION_STATE" });
  for (const id of [plain, named]) await rumo.learn.review(id, { ...REVIEWER, tenant: "a", decision: "approve" });
  await analysed(rumo, both, "b");
  await expect(promote(plain)).rejects.toMatchObject({ code: "NOT_WIDESPREAD" });
  await analysed(rumo, both, "c");
  await expect(promote(named)).rejects.toMatchObject({ code: "NOT_ANONYMOUS" });
  await expect(promote(plain, REVIEWER)).rejects.toMatchObject({ code: "ROLE_REQUIRED" });
  expect(await analysed(rumo, [], "d")).toEqual([]);

  await promote(plain);
  expect(await analysed(rumo, [], "d")).toMatchObject([
    { suggestionId: plain, scope: "GLOBAL", status: "PROPOSED", examples: [], history: [] },
  ]);
});
