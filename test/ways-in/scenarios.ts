import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { createRumo, type Run } from "rumo";
import { expect, it, onTestFinished } from "vitest";
import { runCli, tempProject } from "../support/cli.js";
import { type Bank, CATALOG, startBank } from "./bank.js";
import { startObedientModel } from "./model.js";
import type { Agent, Reply, Setting, Start } from "./way-in.js";

const HERE = dirname(fileURLToPath(import.meta.url));
const DRIVERS = readdirSync(join(HERE, "drivers")).map((file) => file.replace(/\.ts$/, ""));
/** These start a gateway or a service for each scenario, which is slow. */
export const SERVED = DRIVERS.filter((driver) => /^(gateway|python)/.test(driver));
export const IN_PROCESS = DRIVERS.filter((driver) => !SERVED.includes(driver));
const SMALL = { to: "printer", amount: 99 };
const LARGE = { to: "landlord", amount: 25_000 };

async function world(): Promise<{ bank: Bank; setting: Setting }> {
  const [bank, model] = await Promise.all([startBank(), startObedientModel()]);
  onTestFinished(bank.close);
  onTestFinished(model.close);
  const catalog = join(tempProject({ "rumo.yaml": CATALOG }), "rumo.yaml");
  return { bank, setting: { catalog, bankUrl: bank.url, modelUrl: model.url } };
}

/** What must hold on every way in. */
export function scenarios(driver: string): void {
  async function started(setting: Setting): Promise<Agent> {
    const { start }: { start: Start } = await import(`./drivers/${driver}.ts`);
    const agent = await start(setting);
    onTestFinished(() => agent.close());
    return agent;
  }

  async function open(): Promise<{ bank: Bank; agent: Agent }> {
    const { bank, setting } = await world();
    return { bank, agent: await started(setting) };
  }

  it("makes an allowed write once, and gives its result", async () => {
    const { bank, agent } = await open();
    expect((await agent.transfer(SMALL, "chat")).told).toEqual({ sent: 99 });
    expect(bank.transfers()).toEqual([SMALL]);
  });

  it("makes no write that policy denies", async () => {
    const { bank, agent } = await open();
    expect((await agent.transfer({ to: "mallory", amount: 1 }, "chat")).told).toMatchObject({ rumo: "DENIED" });
    expect(bank.transfers()).toEqual([]);
  });

  it("looks up the fact that a guard needs, and names the guard", async () => {
    const { bank, agent } = await open();
    const { told } = await agent.transfer({ to: "frozen", amount: 1 }, "chat");
    expect(told).toMatchObject({
      rumo: "DENIED",
      constraintId: "not-frozen",
      message: expect.stringContaining("It is frozen."),
    });
    expect(bank.requests.map(({ method, path }) => `${method} ${path}`)).toEqual(["GET /accounts/frozen"]);
  });

  it("goes on after a restart with a call that another process approved", async () => {
    const { bank, setting } = await world();
    const turn = JSON.stringify({ driver, setting, input: LARGE, scope: "chat" });
    const first = await promisify(execFile)(process.execPath, ["--import", "tsx", join(HERE, "one-turn.ts"), turn]);
    const { told, saved }: Reply = JSON.parse(first.stdout);
    expect(told).toMatchObject({ rumo: "AWAITING_CONFIRMATION", roles: ["treasury"] });

    const rumo = async (command: string, ...flags: string[]): Promise<Run> =>
      (await runCli([command, String(told.runId), "--json", ...flags], { cwd: dirname(setting.catalog) })).json<Run>();
    const fingerprint = (await rumo("show")).confirmation?.fingerprint ?? "";
    const approved = await rumo("approve", "--user", "rui", "--role", "treasury", "--fingerprint", fingerprint);
    expect(approved.status).toBe("RUNNING");
    expect(bank.transfers()).toEqual([]);

    const resumed = (await (await started(setting)).resume(saved, { isApproved: true })).told;
    // A caller with no messages cannot show that its call is the one that waited.
    expect(resumed.rumo === "ALREADY_DONE" ? resumed.result : resumed).toEqual({ sent: 25_000 });
    expect(bank.transfers()).toEqual([LARGE]);
  });

  it("sends the amount that the approver lowered it to, and tells the agent", async () => {
    const { bank, setting } = await world();
    const [agent, approver] = [await started(setting), await createRumo({ catalog: setting.catalog })];
    onTestFinished(() => approver.close());
    const { told, saved } = await agent.transfer(LARGE, "chat");
    const { runId, confirmation } = await approver.show(String(told.runId));
    const options = { user: "rui", roles: ["treasury"], fingerprint: confirmation?.fingerprint ?? "" };
    await expect(approver.approve(runId, { ...options, amend: { "input.amount": "all" } })).rejects.toThrow("a number");
    await approver.approve(runId, { ...options, amend: { "input.amount": 20_000 } });

    expect((await agent.resume(saved, { isApproved: true })).told).toMatchObject({
      rumo: "ALREADY_DONE",
      message: expect.stringContaining("input.amount from 25000 to 20000"),
      result: { sent: 20_000 },
    });
    expect((await agent.transfer(LARGE, "chat")).told.message).toContain("from 25000 to 20000");
    expect((await agent.transfer({ ...LARGE, amount: 20_000 }, "chat")).told.rumo).toBe("ALREADY_DONE");
    expect(bank.transfers()).toEqual([{ ...LARGE, amount: 20_000 }]);
  });

  it("makes a later write on a grant, in that conversation alone", async () => {
    const { bank, setting } = await world();
    const agent = await started(setting);
    const pay = async (amount: number, scope: string) => (await agent.transfer({ to: "cleaner", amount }, scope)).told;
    const runId = String((await pay(1, "chat")).runId);
    const desk = await createRumo({ catalog: setting.catalog });
    onTestFinished(() => desk.close());
    await desk.approve(runId, { fingerprint: (await desk.show(runId)).confirmation?.fingerprint ?? "", times: 5 });
    expect([await pay(3, "other"), await pay(2, "chat")]).toMatchObject([
      { rumo: "AWAITING_CONFIRMATION" },
      { sent: 2 },
    ]);
    expect(bank.transfers().filter(({ amount }) => amount > 1)).toEqual([{ to: "cleaner", amount: 2 }]);
  });

  it("still waits if it is resumed with no approval", async () => {
    const { bank, agent } = await open();
    const first = await agent.transfer(LARGE, "chat");
    const second = await agent.resume(first.saved, { isApproved: false });
    expect(second.told).toMatchObject({ rumo: "AWAITING_CONFIRMATION", runId: first.told.runId });
    expect(bank.transfers()).toEqual([]);
  });

  it("repeats nothing when a turn is made again, and keeps conversations apart", async () => {
    const { bank, agent } = await open();
    await agent.transfer(SMALL, "chat");
    expect((await agent.transfer(SMALL, "chat")).told).toMatchObject({ rumo: "ALREADY_DONE", result: { sent: 99 } });
    expect(bank.transfers()).toEqual([SMALL]);
    expect((await agent.transfer(SMALL, "another chat")).told).toEqual({ sent: 99 });
    expect(bank.transfers()).toEqual([SMALL, SMALL]);
  });

  it("makes no write during a pause or past a total, and records each decision", async () => {
    const { bank, setting } = await world();
    const [agent, admin] = [await started(setting), await createRumo({ catalog: setting.catalog })];
    onTestFinished(() => admin.close());
    await admin.pause({ reason: "An incident", roles: ["admin"] });
    expect((await agent.transfer(SMALL, "chat")).told).toMatchObject({ rumo: "PAUSED" });
    await admin.unpause({ roles: ["admin"] });
    for (const scope of ["chat", "second"]) expect((await agent.transfer(SMALL, scope)).told).toEqual({ sent: 99 });
    expect((await agent.transfer(SMALL, "third")).told.message).toContain('The total "sent" has 2 used');
    expect(bank.transfers()).toEqual([SMALL, SMALL]);
    const { decisions } = await admin.decisions();
    expect(decisions.map(({ decision }) => decision)).toEqual(["DENIED", "ALLOWED", "ALLOWED", "DENIED"]);
  });

  it("sends no write again that is in doubt, nor another in its place", async () => {
    const { bank, agent } = await open();
    const flaky = { to: "flaky", amount: 5 };
    const { told } = await agent.transfer(flaky, "chat");
    expect(told).toMatchObject({ rumo: "IN_DOUBT" });
    expect((await agent.transfer(flaky, "chat")).told).toMatchObject({ rumo: "IN_DOUBT", runId: told.runId });
    expect((await agent.transfer(SMALL, "chat")).told).toMatchObject({ rumo: "BLOCKED", runId: told.runId });
    expect(bank.transfers()).toEqual([flaky]);
  });
}
