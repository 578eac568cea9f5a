import { expect, it } from "vitest";
import { open } from "../runs/harness.js";

it("warns when the best plan sends two writes that provide one fact", async () => {
  const rumo = await open({
    capabilities: [
      { id: "chargeNow", effect: "write", provides: ["paid"], latencyMs: 1 },
      { id: "chargeAndInvoice", effect: "write", provides: ["paid", "invoice"], latencyMs: 500 },
      { id: "pack", requires: ["paid"], provides: ["packed"], latencyMs: 500 },
    ],
    goals: [{ id: "main", achieve: ["invoice", "packed"] }],
  });
  expect((await rumo.plan("main", { objective: "MINIMIZE_LATENCY" })).warnings.join()).toMatch(/same fact.*chargeNow/);
  expect((await rumo.plan("main")).warnings.join()).not.toContain("same fact");
});
