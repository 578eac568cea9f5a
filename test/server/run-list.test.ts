import { describe, expect, it } from "vitest";
import type { CatalogDefinition } from "../../src/catalog/definition.js";
import type { RunList } from "../../src/model/run.js";
import { runCli } from "../support/cli.js";
import { newDb, PATIENTLY, Plant, refusalOf, type Site, serve, start } from "./harness.js";

const SECRET = "hidden-4471";
const ANA = { tenant: "acme", user: "ana" };

const inputsOf = ({ runs }: RunList): unknown[] => runs.map(({ input }) => input);

function plantSite(): Promise<Site> {
  return serve({ catalog: new Plant().catalog() });
}

describe("the list of runs", () => {
  it("shows each input as it stands, and finds it by any part, in any case", async () => {
    const site = await plantSite();
    const ana = await site.as("ana");
    for (const id of ["WP-1001", "100%_é", `${"x".repeat(100)} WP-1001`]) await start(ana, "look", id);
    const { runId } = await start(ana, "note", "WP-2");
    await ana.signal(runId, "USER_CORRECTION", { input: { id: "WP-3" }, ...PATIENTLY });
    await start(await site.as("eve", [], { tenant: "other" }), "look", "WP-1001");

    const long = { id: `${"x".repeat(59)}…` };
    expect(inputsOf(await ana.runs())).toEqual([{ id: "WP-3" }, long, { id: "100%_é" }, { id: "WP-1001" }]);
    const found = async (search: string) => inputsOf(await ana.runs({ search }));
    expect(await found("wp-1001")).toEqual([long, { id: "WP-1001" }]);
    expect(await found("%_É")).toEqual([{ id: "100%_é" }]);
    expect(await found("WP-3")).toEqual([{ id: "WP-3" }]);
    expect(await found("WP-2")).toEqual([]);

    const first = await ana.runs({ search: "WP-", goal: "look", limit: 1 });
    const second = await ana.runs({ search: "WP-", goal: "look", limit: 1, cursor: first.next });
    expect([inputsOf(first), inputsOf(second), second.next]).toEqual([[long], [{ id: "WP-1001" }], undefined]);
    expect(inputsOf(await ana.runs({ inputs: false, limit: 1 }))).toEqual([undefined]);
    expect((await refusalOf(ana.runs({ inputs: false, search: "WP" }))).code).toBe("INVALID_OPTION");
  });

  it("titles a call by its tool, and shows the argument that matched first", async () => {
    const site = await serve({ catalog: { tools: { merge: { effect: "read" } } } });
    const given = Object.fromEntries([..."abcdefgh"].map((name) => [name, { text: `value ${name}` }]));
    await site.service.rumo.governFunction("merge", () => true)(given, ANA);
    const [row] = (await site.service.rumo.runs({ ...ANA, search: "value h" })).runs;
    expect(row).toMatchObject({ tool: "merge", moreInputs: 2 });
    expect(Object.entries(row?.input ?? {})[0]).toEqual(["h", '{"text":"value h"}']);

    const printed = async (...args: string[]) => (await runCli([...args, "--db", site.db, "--tenant", "acme"])).stdout;
    expect(await printed("runs", "--search", "value b")).toMatch(/ merge +COMPLETED .* b=\{"text":"value b"\}, .*\+5/);
    expect(await printed("show", row?.runId ?? "")).toMatch(/^COMPLETED {2}merge\n/);
  });

  it("lists a run that is erased, damaged or too long, and says which a search could not read", async () => {
    const site = await plantSite();
    const { rumo, store } = site.service;
    const ids: string[] = [];
    for (const id of ["WP-erased", "WP-damaged", "WP-".padEnd(140_000, "x"), "WP-sound"]) {
      ids.push((await start(await site.as("ana"), "look", id)).runId);
    }
    await rumo.erase({ ...ANA, runId: ids[0] });
    const damage =
      "UPDATE events SET hash = 'x' WHERE position - earlier = 1 AND run = (SELECT id FROM runs WHERE run_id = ?)";
    await store.tables.execute(damage, [ids[1] ?? ""]);

    const list = await rumo.runs(ANA);
    expect(inputsOf(list)).toEqual([{ id: "WP-sound" }, { id: "[too long to list]" }, undefined, undefined]);
    expect(list.runs.map(({ erased }) => erased)).toEqual([undefined, undefined, undefined, true]);
    expect(await rumo.runs({ ...ANA, search: "WP-" })).toMatchObject({
      runs: [{ runId: ids[3] }],
      searched: { runs: 4, partly: 2 },
    });
  });
});

describe("a sensitive value in a run's input", () => {
  const read = (id: string, from: string, fact: string, run: unknown) => ({
    id,
    requires: [from],
    provides: [fact],
    effect: "read",
    run,
  });
  const catalogWith = (sensitive: string[]) =>
    ({
      facts: sensitive.map((id) => ({ id, sensitive: true })),
      capabilities: [
        read("unlock", "pin", "open", () => true),
        read("pick", "form", "card", ({ form }: { form: { card: string } }) => form.card),
        read("greet", "name", "greeting", () => "Hello"),
        read("number", "input", "number", { expr: "facts.input.number" }),
      ],
      goals: [
        { id: "unlock", inputs: ["pin", "name"], achieve: ["open", "greeting"] },
        { id: "pick", inputs: ["form", "name"], achieve: ["card", "greeting"] },
        { id: "greet", inputs: ["name"], achieve: ["greeting"] },
      ],
      tools: { charge: { effect: "read" } },
    }) as CatalogDefinition;

  it("is neither shown nor found, whether it is declared, picked by a handler or about to be picked", async () => {
    const site = await serve({ catalog: catalogWith(["pin", "card", "number"]) });
    const [ana, viewer] = [await site.as("ana"), await site.as("vic", ["viewer"])];
    await ana.run("greet", { input: { name: "Rui" }, ...PATIENTLY });
    await ana.run("unlock", { input: { pin: SECRET, name: "Rui" }, ...PATIENTLY });
    await ana.run("pick", { input: { form: { card: SECRET }, name: "Rui" }, ...PATIENTLY });
    await site.service.rumo.governFunction("charge", () => true)({ number: SECRET, name: "Rui" }, ANA);

    const hidden = "[sensitive]";
    expect(inputsOf(await ana.runs())).toEqual([
      { number: hidden, name: "Rui" },
      { form: hidden, name: "Rui" },
      { pin: hidden, name: "Rui" },
      { name: "Rui" },
    ]);
    expect(inputsOf(await viewer.runs())).toEqual([
      { input: hidden },
      { form: hidden, name: hidden },
      { pin: hidden, name: hidden },
      { name: "Rui" },
    ]);
    for (const reader of [ana, viewer]) {
      const wrongGuess = await reader.runs({ search: "hidden-0000" });
      expect(wrongGuess.runs).toEqual([]);
      for (const search of [SECRET, "4471", hidden]) expect(await reader.runs({ search })).toEqual(wrongGuess);
    }
  });

  it("stays hidden if the catalog said so then, or says so now", async () => {
    const db = newDb();
    for (const sensitive of ["pin", "name"]) {
      const site = await serve({ db, catalog: catalogWith([sensitive]) });
      const ana = await site.as("ana");
      if (sensitive === "pin") await ana.run("unlock", { input: { pin: SECRET, name: "Rui" }, ...PATIENTLY });
      else expect(inputsOf(await ana.runs())).toEqual([{ pin: "[sensitive]", name: "[sensitive]" }]);
      await site.close();
    }
  });

  it("cannot be sought by an agent, whose list has no inputs", async () => {
    const site = await plantSite();
    const agent = await site.as("ana", [], { agent: true });
    await start(agent, "look");
    expect(inputsOf(await agent.runs({ inputs: true }))).toEqual([undefined]);
    expect((await refusalOf(agent.runs({ search: "p1" }))).status).toBe(403);
  });
});
