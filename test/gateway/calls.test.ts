import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ElicitResult } from "@modelcontextprotocol/client";
import { describe, expect, it } from "vitest";
import { runCli, tempProject } from "../support/cli.js";
import {
  ALLOW,
  approve,
  type ClientOptions,
  gatewayIn,
  noticeIn,
  PATIENTLY,
  project,
  REVISIONS,
  SHOP,
  Shop,
  shown,
  textIn,
} from "./harness.js";

const TREASURY = [
  { text: `${ALLOW[0]?.text} @confirm("treasury") permit (principal, action == Action::"pay", resource);` },
];

function answering(
  asked: string[],
  answer: () => ElicitResult["action"] | Promise<ElicitResult["action"]>,
): ClientOptions {
  return {
    capabilities: { elicitation: {} },
    prepare: (client) =>
      client.setRequestHandler("elicitation/create", async ({ params }) => {
        asked.push(params.message);
        return { action: await answer(), content: {} };
      }),
  };
}

describe.each(REVISIONS)("a client of %i", (revision) => {
  it("repeats a write only by naming it, and once for each name", async () => {
    const shop = new Shop();
    const gateway = await gatewayIn(project({ servers: [shop.entry()], policies: ALLOW }), { revision });
    await gateway.names();
    expect(await gateway.call("pay", { cents: 5 }, "chat")).toMatchObject({ structuredContent: { paid: true } });

    const again = await gateway.call("pay", { cents: 5 }, "chat");
    const { rumo, runId } = noticeIn(again);
    expect([rumo, again.isError, again.structuredContent]).toEqual(["ALREADY_DONE", undefined, { paid: true }]);
    expect(textIn(again)).toMatch(new RegExp(`rumo_repeat.*${runId}.*Paid`, "s"));
    expect(shop.payments).toHaveLength(1);

    expect(textIn(await gateway.call("rumo_repeat", { runId }, "other"))).toContain("scope differs");
    expect(textIn(await gateway.call("rumo_repeat", { runId }, "chat"))).toBe("Paid.");
    expect(noticeIn(await gateway.call("rumo_repeat", { runId }, "chat")).rumo).toBe("ALREADY_DONE");
    expect(textIn(await gateway.call("pay", { cents: 5 }, "other"))).toBe("Paid.");
    expect(shop.payments).toEqual(Array(3).fill('call pay {"cents":5}'));
  });

  it("is asked for a confirmation: accepting writes, declining rejects, dismissing leaves it waiting", async () => {
    const shop = new Shop();
    const asked: string[] = [];
    const answers: ElicitResult["action"][] = ["accept", "decline", "cancel", "accept", "accept"];
    const gateway = await gatewayIn(project({ servers: [shop.entry()] }), {
      revision,
      ...answering(asked, () => answers.shift() ?? "cancel"),
    });
    expect(textIn(await gateway.call("pay", { to: "a\u202eb" }))).toBe("Paid.");
    expect(asked[0]).toMatch(/Allow pay\? Risk: HIGH.*"to": "a\\u\{202e\}b"/s);
    expect(noticeIn(await gateway.call("pay", { to: "b" })).rumo).toBe("REJECTED");
    expect(noticeIn(await gateway.call("pay", { to: "c" })).rumo).toBe("AWAITING_CONFIRMATION");
    expect(shop.payments).toHaveLength(1);

    expect(textIn(await gateway.call("pay", { to: "c" }))).toContain("Paid.");
    expect(await gateway.call("switch", { fail: true })).toMatchObject({
      isError: true,
      content: [{ text: "Refused with undefined" }],
    });
    expect([asked.length, shop.payments.length]).toEqual([5, 2]);
  });

  it("writes once when the call is approved elsewhere while its user is reading", async () => {
    const shop = new Shop();
    const cwd = project({ servers: [shop.entry()] });
    const approveElsewhere = async (): Promise<"accept"> => {
      const { runs } = (await runCli(["runs", "--json"], { cwd })).json<{ runs: { runId: string }[] }>();
      await approve(runs[0]?.runId ?? "", { cwd });
      await expect.poll(async () => (await shown(runs[0]?.runId ?? "", { cwd })).status, PATIENTLY).toBe("COMPLETED");
      return "accept";
    };
    const gateway = await gatewayIn(cwd, { revision, ...answering([], approveElsewhere) });
    expect(textIn(await gateway.call("switch"))).toBe("switch in shop");
    expect(shop.logged("call switch")).toHaveLength(1);
  });

  it("never meets a role by being asked, and is not told how to approve", async () => {
    const shop = new Shop();
    const cwd = project({ servers: [shop.entry()], policies: TREASURY });
    const asked: string[] = [];
    const gateway = await gatewayIn(cwd, { revision, ...answering(asked, () => "accept") }, "--role", "treasury");
    const waiting = await gateway.call("pay");
    const { runId } = noticeIn(waiting);
    const fingerprint = (await shown(runId, { cwd })).confirmation?.fingerprint ?? "";
    expect([asked, waiting.isError]).toEqual([[], true]);
    expect(textIn(waiting)).toMatch(/^AWAITING_CONFIRMATION: .*rumo_result/);
    expect(JSON.stringify(waiting)).not.toMatch(new RegExp(`${fingerprint}|fingerprint|rumo approve|http`));
    await expect.poll(gateway.stderr, PATIENTLY).toContain(`rumo approve ${runId} --fingerprint ${fingerprint}`);

    expect(noticeIn(await gateway.call("rumo_result", { runId, waitSeconds: 0 })).rumo).toBe("AWAITING_CONFIRMATION");
    expect(textIn(await gateway.call("rumo_repeat", { runId }))).toContain("has not ended");
    await approve(runId, { cwd }, "--user", "rui", "--role", "treasury");
    expect(await gateway.call("rumo_result", { runId })).toMatchObject({ structuredContent: { paid: true } });
    expect(shop.payments).toHaveLength(1);
  });
});

it("keeps one user's runs from another", async () => {
  const shop = new Shop();
  const cwd = project({ servers: [shop.entry()], policies: ALLOW });
  const [ana, eve] = await Promise.all([gatewayIn(cwd, {}, "--user", "ana"), gatewayIn(cwd, {}, "--user", "eve")]);
  await ana.call("pay");
  const { runId } = noticeIn(await ana.call("pay"));
  for (const tool of ["rumo_result", "rumo_repeat"]) {
    const result = await eve.call(tool, { runId });
    expect([result.isError, textIn(result)]).toEqual([true, expect.stringMatching(/no run/i)]);
  }
  expect(shop.payments).toHaveLength(1);
});

it("denies by policy, and neither lists nor calls a hidden tool", async () => {
  const shop = new Shop();
  const policies = [...ALLOW, { text: 'forbid (principal, action == Action::"pay", resource);' }];
  const gateway = await gatewayIn(project({ servers: [shop.entry()], policies, tools: { switch: { hidden: true } } }));
  expect(await gateway.names()).toEqual(["look", "environment", "pay", "rumo_result", "rumo_repeat"]);
  expect(noticeIn(await gateway.call("pay")).rumo).toBe("DENIED");
  await expect(gateway.call("switch")).rejects.toThrow("Tool switch not found");
  expect(shop.logged("call")).toEqual([]);
});

it("leaves a write that answered an error in doubt, and keeps the server's secret from model, log and journal", async () => {
  const shop = new Shop();
  const secret = "hunter2-secret-token";
  const cwd = project({ servers: [shop.entry("shop", {}, { SHOP_TOKEN: "${env.TOKEN}" })], policies: ALLOW });
  const gateway = await gatewayIn(cwd, { env: { TOKEN: secret } });
  await expect(gateway.call("pay", { rpcError: -32602 })).rejects.toMatchObject({
    code: -32602,
    message: expect.not.stringContaining(secret),
  });
  const answers = [
    await gateway.call("look", { fail: true }),
    await gateway.call("pay", { fail: true }),
    await gateway.call("pay", { fail: true }),
  ];
  expect(answers.map(textIn)).toEqual([
    "Refused with [hidden]",
    ...Array(2).fill(expect.stringMatching(/^IN_DOUBT: .*Refused with \[hidden\]/)),
  ]);
  expect(shop.payments).toHaveLength(2);

  shop.set("down");
  process.kill(shop.pid, "SIGKILL");
  await expect.poll(gateway.stderr, PATIENTLY).toContain("[shop] Cannot sign in with");
  answers.push(await gateway.call("look"));
  const store = readdirSync(join(cwd, ".rumo")).map((name) => readFileSync(join(cwd, ".rumo", name), "latin1"));
  expect(JSON.stringify([answers, gateway.stderr(), store])).not.toContain(secret);
});

it("with no catalog, keeps its store in the user's data folder, where other commands find it", async () => {
  const shop = new Shop();
  const [cwd, elsewhere, data] = [tempProject(), tempProject(), tempProject()];
  const env = {
    XDG_DATA_HOME: data,
    SHOP_DIR: shop.folder,
    API_TOKEN: "for-the-server",
    RUMO_LEASE_MS: "5000",
    DB: join(data, "rumo", "rumo.db"),
  };
  const start = () => gatewayIn(cwd, { env }, "--", process.execPath, SHOP);
  const first = await start();
  const given = JSON.parse(textIn(await first.call("environment")));
  expect([given.API_TOKEN, given.RUMO_LEASE_MS, given.DB]).toEqual(["for-the-server", undefined, undefined]);
  const { runId } = noticeIn(await first.call("pay"));
  await first.client.close();

  await approve(runId, { cwd: elsewhere, env: { XDG_DATA_HOME: data } });
  expect(shop.payments).toEqual([]);
  await start();
  await expect.poll(() => shop.payments, PATIENTLY).toHaveLength(1);
  expect([readdirSync(cwd), readdirSync(elsewhere)]).toEqual([[], []]);
  const inProject = await runCli(["runs", "--json"], { cwd: project({}), env: { XDG_DATA_HOME: data } });
  expect(inProject.json()).toEqual({ runs: [] });
});
