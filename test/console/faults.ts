import axe from "axe-core";
import type { Page } from "playwright-core";
import { loaded } from "./browser.js";

/** Errors on the page, sideways scrolling, and what axe calls serious or critical. */
export async function faultsOf(page: Page): Promise<string[]> {
  await loaded(page);
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const overflows = await page.evaluate(`document.documentElement.scrollWidth > ${page.viewportSize()?.width}`);
  return [
    ...serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`),
    ...(await page.getByRole("alert").allTextContents()),
    ...(overflows ? ["It scrolls sideways."] : []),
  ].map((fault) => `${new URL(page.url()).hash} ${fault}`);
}
