import axe from "axe-core";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type ServedDemo, serveDemo } from "../../../src/demo/served.js";
import { RUN_STATUSES } from "../../../src/model/run.js";
import { loaded, openPage, PHONE } from "../browser.js";

async function placesIn({ server }: ServedDemo): Promise<string[]> {
  const { rumo } = server.service;
  const { runs } = await rumo.runs();
  const repaired = runs.find(({ status, replans }) => status === "COMPLETED" && replans > 0)?.runId;
  const waiting = runs.find(({ status }) => status === "AWAITING_CONFIRMATION")?.runId;
  const [suggestion] = (await rumo.learn.suggestions()).suggestions;
  const [release] = (await rumo.learn.releases()).releases;
  return [
    ...["runs", `runs/${repaired}`, `runs/${repaired}?view=why`, `runs/${waiting}?view=audit`, "inbox"],
    ...["tasks", "planning", "process"].map((view) => `quality?view=${view}`),
    ...["suggestions", `suggestions/${suggestion?.suggestionId}`, "releases", `releases/${release?.releaseId}`],
    ...["capabilities", "goals", "policies", "pools", "calibration"].map((view) => `catalog?view=${view}`),
    "nowhere",
  ];
}

/** Errors on the page, sideways scrolling, and what axe calls serious or critical. */
async function faultsOf(page: Page): Promise<string[]> {
  await loaded(page);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const overflows = await page.evaluate(`document.documentElement.scrollWidth > ${page.viewportSize()?.width}`);
  return [
    ...serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`),
    ...(await page.getByRole("alert").allTextContents()),
    ...(overflows ? ["It scrolls sideways."] : []),
  ].map((fault) => `${new URL(page.url()).hash} ${fault}`);
}

export function testEveryPage(): void {
  let demo: ServedDemo;
  beforeAll(async () => {
    demo = await serveDemo();
  });
  afterAll(() => demo.close());

  test("its history has a run in every state, and no permit was released twice", async () => {
    const { runs } = await demo.server.service.rumo.runs();
    expect(new Set(runs.map(({ status }) => status))).toEqual(new Set(RUN_STATUSES));
    expect(demo.system.releases.map((id) => demo.system.releasesOf(id))).toEqual([1, 1, 1]);
  });

  test.each([
    ["light, on a desktop, in English", { colorScheme: "light" }],
    ["dark, on a phone, in Portuguese", { colorScheme: "dark", locale: "pt-BR", ...PHONE }],
  ] as const)("axe finds nothing serious: %s", { timeout: 300_000 }, async (_, options) => {
    const [technician, , admin] = demo.links;
    const page = await openPage(demo.server.url, options);
    await page.evaluate(axe.source);
    const faults = await faultsOf(page);

    await page.goto(`${technician?.url}&down=compliance.check`);
    await page.getByLabel("permitId").fill("WP-1001");
    await page.getByRole("button", { name: /^Simula/ }).click();
    await page.locator(".simulation").waitFor();
    await page.locator(".node").first().click();
    faults.push(...(await faultsOf(page)));

    await page.goto(admin?.url ?? "");
    for (const place of await placesIn(demo)) {
      // Two frames, so that the page that is judged is no longer the previous one.
      await page.goto(`${demo.server.url}/#/${place}`);
      await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
      faults.push(...(await faultsOf(page)));
    }
    expect(faults).toEqual([]);
  });
}
