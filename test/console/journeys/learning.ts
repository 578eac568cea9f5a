import { expect, test } from "vitest";
import { syntheticTasks } from "../../../src/demo/synthetic-tasks.js";
import { button, card, eventually, openPage, see } from "../browser.js";
import { openSite } from "../site.js";

export function testLearning(): void {
  test("a suggestion is found, reviewed, tried and rolled back", async () => {
    const site = await openSite();
    await site.rumo.learn.send(syntheticTasks(Date.now()));
    const page = await openPage(await site.link("reviewer", "suggestions"));
    await button(page, "Analyse now").click();
    await page.getByRole("link", { name: "compliance.check: TIMEOUT" }).click();
    await see(card(page, "Evidence"), /^synthetic-\d+$/);
    await button(page, "Approve").click();
    await button(page, "Release in shadow mode").click();
    await button(page, "Advance to 1%").waitFor();
    await site.ask("assess", "WP-1001");
    await eventually(() => card(page, "In shadow mode").innerText()).toMatch(/Tasks seen\s+1\b/);

    await button(page, "Advance to 1%").click();
    await button(page, "Advance to 5%").waitFor();
    await button(page, "Roll back…").click();
    await page.getByLabel("Reason").fill("The service was mended.");
    await button(page, "Roll back").click();
    await see(card(page, "History"), "The service was mended.");
    const [release] = (await site.rumo.learn.releases()).releases;
    expect(release?.history.map(({ status }) => status)).toEqual(["SHADOW", "CANARY", "ROLLED_BACK"]);

    await page.goto(await site.link("technician", `releases/${release?.releaseId}`));
    await see(page, "needs the role reviewer or admin");
    expect(await button(page, "Restore").count()).toBe(0);
  });

  test("Quality charts the report's figures, for all tasks and for one capability", async () => {
    const site = await openSite();
    await site.rumo.learn.send(syntheticTasks(Date.now()));
    const report = await site.rumo.learn.report();
    const page = await openPage(await site.link("viewer", "quality"));
    const figure = (name: string) => async (): Promise<number> =>
      Number.parseFloat(await page.locator(".trend", { hasText: name }).locator("strong").innerText());
    await eventually(figure("Task success")).toBeCloseTo(100 * report.rates.completion, 0);
    await eventually(figure("Policy denials")).toBe(report.policyDenials);

    await page.getByRole("link", { name: "compliance.check", exact: true }).click();
    const check = report.capabilities.find(({ id }) => id === "compliance.check");
    await eventually(figure("Calls that failed")).toBeCloseTo(100 * (check?.failureRate ?? Number.NaN), 0);
  });

  test("Quality charts the planning and safety metrics of real runs", async () => {
    const site = await openSite();
    await Promise.all([site.ask("assess", "WP-1001"), site.ask("assess", "WP-1002")]);
    const page = await openPage(await site.link("viewer", "quality"));
    await page.getByText("Planning and safety").click();
    const figure = (name: string) => () => page.locator(".trend", { hasText: name }).locator("strong").innerText();
    await eventually(figure("Plan success")).toMatch(/^100/);
    await eventually(figure("Policy bypasses")).toBe("0");
  });
}
