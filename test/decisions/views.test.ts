import { join } from "node:path";
import { Readable } from "node:stream";
import { parse } from "csv-parse/sync";
import { describe, expect, it, vi } from "vitest";
import type { CatalogDefinition } from "../../src/index.js";
import type { Decision } from "../../src/model/decision.js";
import { decisionsAsCsv } from "../../src/oversight/decisions/csv.js";
import { DENIALS_IN_A_FLOOD } from "../../src/runs/denials/allowance.js";
import { open } from "../runs/harness.js";
import { PATIENTLY, serve } from "../server/harness.js";
import { runCli, tempProject } from "../support/cli.js";
import { payments } from "./harness.js";

const rowsOf = (csv: string): Record<string, string>[] => parse(csv, { bom: true, columns: true });

async function textOf(pieces: AsyncIterable<string>): Promise<string> {
  let text = "";
  for await (const piece of pieces) text += piece;
  return text;
}

describe("rumo decisions", () => {
  it("prints a page, and exports all that match with no cell that a spreadsheet would run", async () => {
    const db = join(tempProject(), "rumo.db");
    const rumo = await open(payments({ summary: "${facts.to}" }), { db });
    const list = Array.from({ length: 300 }, (_, n) => ({ to: `p${n}`, cents: 5 }));
    await rumo.run("pay-all", { input: { list } });
    const names = ["=1+1", "+1", "-1", "@a", "\t=1", 'é,"\n\u001b[2J', "x".repeat(40_000)];
    for (const to of names) await rumo.run("pay", { input: { to, cents: 500 }, user: "=me" });

    const [csv, text, mixed] = await Promise.all([
      runCli(["decisions", "--db", db, "--since", "7d", "--format", "csv"]),
      runCli(["decisions", "--db", db, "--decision", "waiting", "--limit", "2"]),
      runCli(["decisions", "--db", db, "--format", "csv", "--limit", "2"]),
    ]);
    expect(csv.stdout).toMatch(/^\uFEFFat,user,capabilityId,decision,rules,summary,input,approvals,.*\r\n/);
    const rows = rowsOf(csv.stdout);
    expect(rows).toHaveLength(307);
    expect(rows.slice(1, 4)).toMatchObject([{ user: "'=me", summary: 'é,"\\n\\u001b[2J' }, {}, { summary: "'@a" }]);
    expect(rows.flatMap(Object.values).filter((cell) => /^\s*[=+\-@]/.test(cell) || cell.length > 32_767)).toEqual([]);
    expect(text.stdout).toMatch(/^WAITING · pay · =me[\s\S]*Needs +manager[\s\S]*There are more/);
    expect(text.stdout).not.toContain("\u001b");
    expect(mixed.status).toBe(2);
  });

  it("exports an input that parses to what was sent, and no control or invisible character", async () => {
    const db = join(tempProject(), "rumo.db");
    const rumo = await open(payments({ summary: "${facts.to}" }), { db });
    const names = ["x;=1+1", "x;'=1;; @a", "a\u001b\0\u202e\u0085\u{e0041}", "\\;-1\n=2", `;${" ".repeat(70)}`];
    for (const to of names) await rumo.run("pay", { input: { to, cents: 1 } });
    const { stdout } = await runCli(["decisions", "--db", db, "--format", "csv"]);
    const rows = rowsOf(stdout).toReversed();
    expect(rows.map(({ input = "" }) => JSON.parse(input).to)).toEqual(names);
    expect(rows[0]?.summary).toBe("x;'=1+1");
    expect(rows[2]?.summary).toBe(String.raw`a\u001b\u0000\u202e\u0085\udb40\udc41`);
    expect(rows.flatMap(Object.values).filter((cell) => /[\p{Cc}\p{Cf}]|; *[=+\-@]/u.test(cell))).toEqual([]);
  });
});

it("exports what was sent, and that an approval was superseded", async () => {
  const sent = { summary: "Pay", input: { to: "x;=1" } };
  const decision = { rules: [], input: {}, approvals: [], roles: [], sent, superseded: true } as unknown as Decision;
  const [row] = rowsOf(await textOf(decisionsAsCsv(Readable.from([[decision]]))));
  expect([JSON.parse(row?.sent ?? ""), row?.superseded]).toEqual([sent, "true"]);
});

describe("the service", () => {
  it("shows an agent only its own, and withholds a run with a sensitive value from it and from a viewer", async () => {
    const catalog = payments({ optional: ["card"] }, { facts: [{ id: "card", sensitive: true }] }) as CatalogDefinition;
    const site = await serve({ catalog });
    const [ana, agent, viewer] = [
      await site.as("ana"),
      await site.as("bot", [], { agent: true }),
      await site.as("vi", ["viewer"]),
    ];
    await ana.run("pay", { input: { to: "bob", cents: 1, card: "visa-4111" }, ...PATIENTLY });
    await agent.run("pay", { input: { to: "bob", cents: 2 }, ...PATIENTLY });

    const summaries = async (client: typeof ana): Promise<unknown[]> => {
      const shown = (await client.decisions()).decisions.map(({ summary }) => summary);
      expect(rowsOf(await textOf(client.exportDecisions())).map(({ summary }) => summary)).toEqual(shown);
      return shown;
    };
    expect(await summaries(ana)).toEqual(["Pay 2 to bob", "Pay 1 to bob"]);
    expect(await summaries(viewer)).toEqual(["Pay 2 to bob", "[sensitive]"]);
    expect(await summaries(agent)).toEqual(["Pay 2 to bob"]);
    expect(await summaries(await site.as("ana", [], { tenant: "other" }))).toEqual([]);
    await expect(agent.decisions({ requester: "ana" })).rejects.toMatchObject({ status: 403 });
    await expect(textOf(ana.exportDecisions({ since: "soon" }))).rejects.toMatchObject({ code: "INVALID_OPTION" });
  });

  it("makes a flood of denials at run time visible in a page, the log and the metrics", async () => {
    const site = await serve({ catalog: payments() as CatalogDefinition, upkeepMs: 20 });
    const ana = await site.as("ana");
    const list = Array.from({ length: DENIALS_IN_A_FLOOD }, (_, n) => ({ to: "bob", cents: 20_000 + n }));
    await ana.run("pay-all", { input: { list }, ...PATIENTLY });
    const flood = { user: "ana", denials: DENIALS_IN_A_FLOOD, folded: 0 };
    expect((await ana.decisions()).floods).toEqual([flood]);
    const metrics = await fetch(`${site.url}/metrics`, { headers: { authorization: `Bearer ${ana.key}` } });
    expect(await metrics.text()).toContain('rumo_denial_floods{tenant="acme"} 1');
    const warnings = () =>
      site.logged.filter((line) => line.includes("a flood of denials")).map((line) => JSON.parse(line));
    await vi.waitFor(() => expect(warnings()).toMatchObject([{ level: "warn", tenant: "acme", ...flood }]), 10_000);
  });
});
