import { expect, it } from "vitest";
import { describeStores } from "../store/databases.js";
import { ALLOW_ALL, logged, open } from "./harness.js";

const CUT = "Ana 😀".slice(0, 5);
const REFUSED = { code: "INVALID_OPTION", message: expect.stringContaining("half of a surrogate pair") };

describeStores("a text that was cut in the middle of an emoji", (newDatabase) => {
  async function shop() {
    const log = logged();
    const catalog = {
      capabilities: [log.write("pay", { requires: ["note"], provides: ["paid"] })],
      goals: [{ id: "pay", inputs: ["note"], achieve: ["paid"] }],
      policies: ALLOW_ALL,
    };
    return { ...log, rumo: await open(catalog, { db: await newDatabase() }) };
  }

  it("is refused as a name or a key, and nothing is stored", async () => {
    const { rumo } = await shop();
    for (const who of [{ user: CUT }, { tenant: CUT }, { roles: [CUT] }, { key: CUT }])
      await expect(rumo.run("pay", { input: { note: "" }, ...who })).rejects.toMatchObject(REFUSED);
    expect(() => rumo.govern({ [CUT]: { execute: async () => 1 } })).toThrow(expect.objectContaining(REFUSED));
    expect((await rumo.runs()).runs).toEqual([]);
  });

  it("serves as an input under a key, and writes once", async () => {
    const request = { key: "k", input: { note: CUT } };
    const { rumo, inputs } = await shop();
    const { runId, status } = await rumo.run("pay", request);
    expect([status, (await rumo.run("pay", request)).runId]).toEqual(["COMPLETED", runId]);
    expect(inputs.pay).toEqual([request.input]);
    expect((await rumo.auditVerify()).ok).toBe(true);
  });
});
