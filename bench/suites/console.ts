// The console's main-thread CPU time for a plan of 300 steps and a list of 100,000 runs, and the size of a first load.
import type { Browser, Page } from "playwright-core";
import type { CatalogDefinition } from "../../dist/catalog/definition.js";
import { type Server, startServer } from "../../dist/server/index.js";
import { createKey } from "../../dist/store/api-keys.js";
import { executablePath, launchChromium } from "../../test/console/chromium.js";
import { copyRun, largeCatalog, SHAPES, STEPS } from "../../test/console/large.js";

const DRAWN = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))";
const BYTES =
  "performance.getEntries().filter(({ name }) => !name.includes('/v1/')).reduce((sum, each) => sum + (each.encodedBodySize ?? 0), 0)";

type Measure = (what: string, work: () => Promise<unknown>) => Promise<void>;
type Visit = (visit: { page: Page; server: Server; key: string; measure: Measure }) => Promise<void>;

async function visit(browser: Browser, catalog: CatalogDefinition, work: Visit): Promise<void> {
  const server = await startServer({ catalog, db: ":memory:" });
  const who = { tenant: "default", user: "bench", roles: [], agent: false, delegate: false };
  const { key } = await createKey(server.service.store, who);
  const page = await browser.newPage({ reducedMotion: "reduce" });
  await page.goto(server.url);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  async function busyMs(): Promise<number> {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  }
  const measure: Measure = async (what, action) => {
    const [busy, began] = [await busyMs(), performance.now()];
    await action();
    await page.evaluate(DRAWN);
    console.log(`| ${what} | ${Math.round((await busyMs()) - busy)} | ${Math.round(performance.now() - began)} |`);
  };
  await work({ page, server, key, measure });
  await page.close();
  await server.close();
}

async function main(): Promise<void> {
  const browser = await launchChromium();
  let firstLoad = 0;
  console.log("| Action | Main thread, CPU ms | Until drawn, with the service, ms |\n|---|---:|---:|");
  for (const [shape, needs] of Object.entries(SHAPES)) {
    await visit(browser, largeCatalog(needs), async ({ page, server, key, measure }) => {
      await measure(`Open a ${shape} plan of 300 steps`, async () => {
        await page.goto(`${server.url}/#/plan?key=${key}`);
        await page
          .locator(".node")
          .nth(STEPS - 1)
          .waitFor();
      });
      await measure("Select one of its steps", () => page.locator(".node").last().dispatchEvent("click"));
      firstLoad = await page.evaluate<number>(BYTES);
    });
  }
  await visit(browser, largeCatalog(SHAPES.fan), async ({ page, server, key, measure }) => {
    await server.service.rumo.run("all");
    await copyRun(server.service.store.tables);
    const until = (runId: string): Promise<void> => page.getByText(runId, { exact: true }).waitFor();
    const open = (query: string): Promise<unknown> => page.goto(`${server.url}/#/runs?${query}`);
    await measure("Open a list of 100,000 runs", () => open(`key=${key}`).then(() => until("copy-100000")));
    await measure("Filter it by status", () => open("status=FAILED").then(() => until("copy-7")));
  });
  console.log(`\nThe Plan page's first load, typeface included, is ${Math.round(firstLoad / 1000)} kB gzipped.`);
  await browser.close();
}

if (executablePath !== undefined) await main();
