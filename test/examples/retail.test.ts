import { describe, expect, it } from "vitest";
import { createShop } from "../../examples/retail/service.mjs";
import type { Run } from "../../src/index.js";
import { approve, open } from "../flow/support.js";
import { examplePath, host, on, replyLost, unavailable } from "./support.js";

const ANA = { email: "ana@example.com" };
const REFUND = { ...ANA, reason: "no longer needed" };
const SWAP = { ...ANA, orderId: "W1", itemId: "lamp-red", newItemId: "lamp-blue" };

async function start() {
  const shop = createShop();
  const service = await host(shop);
  const rumo = await open(examplePath("retail"), { env: { SHOP_URL: service.url } });
  const ask = (goal: string, input: Record<string, string>): Promise<Run> => rumo.run(goal, { input });
  return { orders: shop.orders, service, rumo, ask };
}

describe("a request within the rules", () => {
  it.each([
    ["refund", { ...REFUND, orderId: "W1" }, ["cancel"]],
    ["refund", { name: "Ana Lima", zip: "10001", reason: "ordered by mistake", orderId: "W1" }, ["cancel"]],
    ["refund", { ...ANA, reason: "too small", orderId: "W2", paymentId: "gift-1" }, ["return"]],
    ["change", { ...ANA, orderId: "W1", address: "2 New Street" }, ["address"]],
    ["change", { ...SWAP, paymentId: "gift-1" }, ["items"]],
    ["change", { ...SWAP, address: "2 New Street" }, ["address", "items"]],
    ["change", { ...SWAP, orderId: "W2" }, ["exchange"]],
  ])("%s %j is stated, confirmed, and then sends %j", async (goal, input, writes) => {
    const { service, rumo, ask } = await start();
    const asked = await ask(goal, input);
    expect(asked.confirmation?.writes.map((write) => write.summary)).toEqual(writes.map(() => expect.any(String)));
    expect(service.writes()).toEqual([]);
    expect(await approve(rumo, asked)).toMatchObject({ status: "COMPLETED", replans: 0 });
    expect(service.writes()).toEqual(writes.map((write) => `POST /orders/${input.orderId}/${write}`));
  });
});

describe("a request outside the rules", () => {
  it.each([
    ["refund", { ...REFUND, orderId: "W4" }, "not this customer's"],
    ["refund", { ...ANA, orderId: "W4", reason: "bored" }, "not this customer's"],
    ["change", { email: "bo@example.com", orderId: "W3", address: "x" }, "not this customer's"],
    ["refund", { ...REFUND, email: "nobody@example.com", orderId: "W1" }, "404"],
    ["refund", { ...REFUND, orderId: "W3" }, '"delivered"'],
    ["refund", { ...ANA, orderId: "W1", reason: "bored" }, "cancelled only as"],
    ["refund", { ...REFUND, orderId: "W2", paymentId: "visa-2" }, "original method"],
    ["change", { ...ANA, orderId: "W2", address: "x" }, "The order is delivered"],
    ["change", { ...SWAP, newItemId: "lamp-green" }, "available variant"],
    ["change", { ...SWAP, newItemId: "desk-oak", address: "x" }, "available variant"],
    ["change", { ...SWAP, newItemId: "lamp-brass", paymentId: "gift-1" }, "does not cover"],
  ])("%s %j fails before anyone is asked: %s", async (goal, input, message) => {
    const { service, ask } = await start();
    const run = await ask(goal, input);
    expect(run).toMatchObject({ status: "FAILED", error: { message: expect.stringContaining(message) } });
    expect(service.writes()).toEqual([]);
  });

  it("has no plan for a customer who is not identified", async () => {
    const { service, ask } = await start();
    await expect(ask("refund", { orderId: "W1", reason: "no longer needed" })).rejects.toThrow(/email/);
    expect(service.requests).toEqual([]);
  });

  it("changes the items once, and then neither changes nor cancels", async () => {
    const { service, rumo, ask } = await start();
    await approve(rumo, await ask("change", SWAP));
    expect((await ask("change", { ...SWAP, itemId: "lamp-blue", newItemId: "lamp-red" })).status).toBe("FAILED");
    expect((await ask("refund", { ...REFUND, orderId: "W1" })).status).toBe("FAILED");
    expect(service.writes()).toHaveLength(1);
  });
});

describe("faults", () => {
  it("offers a return when the order is delivered before the customer says yes", async () => {
    const { orders, service, rumo, ask } = await start();
    const asked = await ask("refund", { ...REFUND, orderId: "W1" });
    orders.get("W1").status = "delivered";
    expect((await approve(rumo, asked)).confirmation?.writes).toMatchObject([{ capabilityId: "write.return" }]);
    expect(service.writes()).toEqual([]);
  });

  it("reads again after a 503, but never repeats a write whose reply was lost", async () => {
    const { service, rumo, ask } = await start();
    service.fault = on(/GET \/orders/, unavailable, 1);
    const asked = await ask("change", { ...SWAP, address: "2 New Street" });
    service.fault = on(/POST/, replyLost);
    expect(await approve(rumo, asked)).toMatchObject({ status: "REQUIRES_REVIEW", writes: [{ outcome: "inDoubt" }] });
    expect(service.writes()).toEqual(["POST /orders/W1/address"]);
  });
});
