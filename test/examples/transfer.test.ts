import { expect, it } from "vitest";
import { createBank, TOKEN } from "../../examples/transfer/service.mjs";
import type { Run } from "../../src/index.js";
import { approve, open } from "../flow/support.js";
import { examplePath, host, on, replyLost, unavailable } from "./support.js";

const OPENING = 5_000_000;

async function start() {
  const bank = createBank();
  const service = await host(bank);
  const rumo = await open(examplePath("transfer"), { env: { BANK_URL: service.url, BANK_TOKEN: TOKEN } });
  const ask = (cents: number, toId = "GLOBEX"): Promise<Run> =>
    rumo.run("transfer", { input: { fromId: "ACME", toId, cents }, user: "cleo", roles: ["clerk"] });
  const balances = (): number[] => ["ACME", "GLOBEX"].map((id) => bank.accounts.get(id).available);
  return { bank, service, rumo, ask, balances };
}

it("needs only a supervisor for 10,000", async () => {
  const { service, rumo, ask, balances } = await start();
  const asked = await ask(1_000_000);
  expect(service.requests.map(({ path }) => path).sort()).toEqual(["/accounts/ACME", "/accounts/GLOBEX"]);
  expect(asked.confirmation?.roles).toEqual(["supervisor"]);
  expect(asked.confirmation?.writes[1]?.summary).toBe("Pay $10000 from Acme Ltd to Globex Inc");
  const run = await approve(rumo, asked, "supervisor");
  expect(run.status).toBe("COMPLETED");
  expect(balances()).toEqual([4_000_000, 1_000_000]);
  expect(JSON.stringify([run, await rumo.events(run.runId)])).not.toContain(TOKEN);
});

it("needs treasury as well for a cent more, and that is another person", async () => {
  const { service, rumo, ask } = await start();
  const asked = await ask(1_000_001);
  const fingerprint = asked.confirmation?.fingerprint ?? "";
  const as = (user: string): Promise<Run> =>
    rumo.approve(asked.runId, { fingerprint, user, roles: ["supervisor", "treasury"] });

  await expect(as("cleo")).rejects.toMatchObject({ code: "NOT_AUTHORISED" });
  expect((await as("sam")).status).toBe("AWAITING_CONFIRMATION");
  await expect(as("sam")).rejects.toMatchObject({ code: "ALREADY_APPROVED" });
  expect(service.writes()).toEqual([]);
  expect((await approve(rumo, asked, "treasury")).status).toBe("COMPLETED");
});

it.each([
  [OPENING + 1, "GLOBEX", "ACME has only $50000 available."],
  [100, "CLOSED", "ACME and CLOSED must be two different open accounts."],
  [100, "ACME", "ACME and ACME must be two different open accounts."],
])("refuses %i cents to %s", async (cents, toId, message) => {
  const { ask } = await start();
  expect(await ask(cents, toId)).toMatchObject({ status: "FAILED", error: { message }, writes: [] });
});

it("spends the same money once when two transfers are approved together", async () => {
  const { service, rumo, ask, bank, balances } = await start();
  bank.accounts.get("ACME").available = 150;
  const asked = [await ask(100), await ask(100)];
  const runs = await Promise.all(asked.map((run) => approve(rumo, run, "supervisor")));
  expect(runs.map((run) => run.error?.constraintId ?? run.status).sort()).toEqual(["COMPLETED", "enough-money"]);
  expect(service.writes()).toHaveLength(2);
  expect(balances()).toEqual([50, 100]);
});

it("releases the hold when posting is refused, even if the first try meets an outage", async () => {
  const { service, rumo, ask, bank, balances } = await start();
  service.fault = on(/DELETE/, unavailable, 1);
  const run = await approve(rumo, await ask(100, "SANCTIONED"), "supervisor");
  expect(run).toMatchObject({ status: "FAILED", writes: [{ capabilityId: "hold.place", outcome: "compensated" }] });
  expect(bank.holds.get("H1").status).toBe("released");
  expect(balances()).toEqual([OPENING, 0]);
});

it.each([/POST \/holds$/, /POST .*post$/])("moves the money once when the reply to %s is lost", async (route) => {
  const { service, rumo, ask, balances } = await start();
  service.fault = on(route, replyLost, 1);
  expect((await approve(rumo, await ask(100), "supervisor")).status).toBe("COMPLETED");
  expect(balances()).toEqual([OPENING - 100, 100]);
  expect(service.writes().filter((write) => write.endsWith("/post"))).toHaveLength(1);
});

it("keeps the hold while posting is in doubt, and releases it once a person has looked", async () => {
  const { service, rumo, ask, balances } = await start();
  service.fault = on(/post$/, unavailable);
  const run = await approve(rumo, await ask(100), "supervisor");
  expect(run.status).toBe("REQUIRES_REVIEW");
  expect(balances()).toEqual([OPENING - 100, 0]);

  service.fault = on(/post$/, () => ({ status: 422 }));
  const reviewer = { user: "sam", roles: ["supervisor"] };
  const settled = await rumo.settle(run.runId, { decision: "retry", reason: "It was not posted", ...reviewer });
  expect(settled.status).toBe("FAILED");
  expect(balances()).toEqual([OPENING, 0]);
});
