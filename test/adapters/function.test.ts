import { join } from "node:path";
import { Refused, type ToolNotice } from "rumo";
import { expect, it } from "vitest";
import { tempProject } from "../support/cli.js";
import { approve, open } from "./setup.js";

it("writes again only for a caller that names the earlier run, and then once", async () => {
  const paid: string[] = [];
  const pay = (await open()).rumo.governFunction("pay", (_: object, { principal }) => paid.push(principal.user));
  expect(await pay({ sum: 1 }, { user: "ana" })).toBe(1);
  const { runId: repeatOf } = (await pay({ sum: 1 }, { user: "ana" })) as ToolNotice;
  expect(await pay({ sum: 1 }, { user: "ana", repeatOf })).toBe(2);
  expect(await pay({ sum: 1 }, { user: "ana", repeatOf })).toMatchObject({ rumo: "ALREADY_DONE", result: 2 });
  await expect(pay({ sum: 1 }, { user: "eva", repeatOf })).rejects.toMatchObject({ kind: "notFound" });
  expect(await pay({ sum: 1 }, { user: "eva" })).toBe(3);
  expect(paid).toEqual(["ana", "ana", "eva"]);
});

it("takes settings and onConfirm, and rejects with a refusal", async () => {
  const { rumo } = await open();
  let reads = 0;
  const count = rumo.governFunction("count", () => ++reads, { effect: "read" });
  expect([await count({}), await count({ sum: 50 }, { onConfirm: () => true })]).toEqual([1, 2]);
  await expect(rumo.governFunction("pay", () => Promise.reject(new Refused("No funds.")))({})).rejects.toThrow(
    "No funds.",
  );
});

it("refuses what is misspelt before it calls anything", async () => {
  const { rumo } = await open();
  expect(() => rumo.governFunction("pay", "code" as never)).toThrow('"fn" must be a function');
  expect(() => rumo.governFunction("pay", () => 1, { efect: "read" } as never)).toThrow('"efect" is not a setting');
  await expect(rumo.governFunction("pay", () => 1)({}, { usr: "ana" } as never)).rejects.toThrow("usr");
  expect((await rumo.runs()).runs).toEqual([]);
});

it("never carries out a tenant's call with tools that were governed for another", async () => {
  const db = join(tempProject(), "rumo.db");
  const paid: string[] = [];
  const start = async (tenant: string) => {
    const { rumo } = await open({ db });
    return {
      rumo,
      ...rumo.govern({ pay: { execute: (_: object) => paid.push(tenant) } }, { tenant, user: () => "ana" }),
    };
  };
  const first = await start("default");
  const notice = (await first.pay.execute({ sum: 100 })) as ToolNotice;
  await first.rumo.close();
  const other = await start("other");
  await approve(other.rumo, notice);
  expect(await other.rumo.recover()).toEqual({ resumed: 0 });
  expect(await (await start("default")).pay.execute({ sum: 100 })).toMatchObject({ rumo: "ALREADY_DONE" });
  expect(paid).toEqual(["default"]);
});
