import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { createChat, createCrm, createMail, SECRET } from "../../examples/offboarding/service.mjs";
import type { Run } from "../../src/index.js";
import { open } from "../flow/support.js";
import { runCli, tempProject } from "../support/cli.js";
import { examplePath, host, on, replyLost, unavailable } from "./support.js";

const EMAIL = "user222@example.com";

/** The example with its pauses shortened. */
function hurried(): string {
  const poll = { while: 'response.status == 200 && result.state == "archiving"', everyMs: 10 };
  const capabilities = [{ patch: "mail.await", poll }];
  return `${tempProject({ "rumo.json": { include: examplePath("offboarding"), capabilities } })}/rumo.json`;
}

async function start(archiveMs = 30) {
  const systems = { chat: createChat(), mail: createMail({ archiveMs }), crm: createCrm() };
  const services = { chat: await host(systems.chat), mail: await host(systems.mail), crm: await host(systems.crm) };
  const env = {
    CHAT_URL: services.chat.url,
    MAIL_URL: services.mail.url,
    CRM_URL: services.crm.url,
    CRM_SECRET: SECRET,
  };
  const rumo = await open(hurried(), { env });
  const offboard = (email = EMAIL): Promise<Run> => rumo.run("offboard", { input: { email }, yes: true });
  const closed = (): Record<string, boolean> => ({
    chat: !systems.chat.members.has(222),
    mail: systems.mail.mailboxes.get(EMAIL).state === "closed",
    crm: !systems.crm.users.has(EMAIL),
  });
  return { systems, services, env, offboard, closed };
}

const ALL = { chat: true, mail: true, crm: true };

it("closes all three accounts, finding the leaver on the last page", async () => {
  const { services, offboard, closed } = await start();
  expect((await offboard()).status).toBe("COMPLETED");
  expect(closed()).toEqual(ALL);
  expect(services.chat.requests.map(({ url }) => url)).toEqual([
    "/members",
    "/members?after=100",
    "/members?after=200",
    "/members/222",
  ]);
});

it("takes an account that is already gone for success", async () => {
  const { services, offboard } = await start();
  expect((await offboard("never-hired@example.com")).status).toBe("COMPLETED");
  expect(services.chat.writes()).toEqual([]);
});

it.each(["chat", "mail", "crm"] as const)(
  "undoes nothing when %s is down, and finishes on a second run",
  async (down) => {
    const { services, offboard, closed } = await start();
    services[down].fault = () => ({ status: 429 });
    const run = await offboard();
    expect(run.status).toBe("FAILED");
    expect(run.writes.map((write) => write.outcome)).toEqual(["applied", "applied"]);
    expect(closed()).toEqual({ ...ALL, [down]: false });

    services[down].fault = undefined;
    expect((await offboard()).status).toBe("COMPLETED");
    expect(closed()).toEqual(ALL);
  },
);

it.each(["chat", "mail", "crm"] as const)("closes the other two when %s leaves its write in doubt", async (down) => {
  const { services, offboard, closed } = await start();
  services[down].fault = on(/DELETE/, unavailable);
  const run = await offboard();
  expect(run.status).toBe("REQUIRES_REVIEW");
  expect(run.writes.map((write) => write.outcome).sort()).toEqual(["applied", "applied", "inDoubt"]);
  await expect.poll(closed).toEqual({ ...ALL, [down]: false });
});

it("gets a new token when the old one is revoked, and survives a lost reply", async () => {
  const { systems, services, offboard, closed } = await start();
  await offboard("user1@example.com");
  systems.crm.tokens.clear();
  services.chat.fault = on(/DELETE/, replyLost, 1);
  expect((await offboard()).status).toBe("COMPLETED");
  expect(closed()).toEqual(ALL);
  expect(services.crm.writes().filter((write) => write === "POST /token")).toHaveLength(2);
});

it("fails loudly on a cursor that repeats, and still closes the other two", async () => {
  const { services, offboard, closed } = await start();
  services.chat.fault = () => ({ json: { members: [{ id: services.chat.requests.length, email: "x" }], next: 7 } });
  expect(await offboard()).toMatchObject({ status: "FAILED", error: { message: expect.stringMatching(/cursor/) } });
  expect(closed()).toEqual({ ...ALL, chat: false });
});

it("waits for the mailbox with no process, and stores no credential", async () => {
  const { systems, services, env } = await start(3_600_000);
  const db = `${tempProject()}/rumo.db`;
  const common = ["-f", examplePath("offboarding"), "--db", db, "--json"];
  const started = await runCli(["run", "offboard", "--input", `email=${EMAIL}`, "--yes", "--no-wait", ...common], {
    env,
  });
  expect(started.json<Run>()).toMatchObject({ status: "RUNNING", wakeAt: expect.any(String) });

  systems.mail.mailboxes.get(EMAIL).state = "closed";
  const resumed = await runCli(["resume", started.json<Run>().runId, ...common], { env });
  expect(resumed.json<Run>().status).toBe("COMPLETED");
  expect(services.mail.writes()).toHaveLength(1);
  const stored = readFileSync(db, "latin1");
  expect(stored).toContain(EMAIL);
  for (const secret of [SECRET, ...systems.crm.tokens]) expect(stored).not.toContain(secret);
});
