import type { RumoOptions } from "../../src/index.js";
import { ALLOW_ALL, fail, open } from "../runs/harness.js";
import { callAlone } from "./talk.js";

export const getOrder = (id: string) => ({ tool: { name: "get_order", arguments: { id } } });
export const SHOP = {
  tools: {
    "get_*": { effect: "read" },
    cancel_order: { summary: "Cancel the order of ${facts.order.customer}", verify: "order.isCancelled" },
  },
  capabilities: [
    { id: "order.get", provides: ["order"], run: getOrder("${facts.input.order_id}") },
    {
      id: "parcels.get",
      provides: ["parcels"],
      for: "facts.order.parcelIds",
      run: { tool: { name: "get_parcel", arguments: { id: "${item}" } } },
    },
    { id: "order.isCancelled", expect: 'result.status == "cancelled"', run: getOrder("${facts.input.order_id}") },
  ],
  constraints: [
    {
      id: "not-shipped",
      before: "cancel_order",
      expression: "facts.parcels.all(p, !p.shipped)",
      message: "Order ${facts.input.order_id} has shipped.",
    },
  ],
  policies: ALLOW_ALL,
};
export const CONFIRMING = [
  { text: `${ALLOW_ALL[0].text} @confirm permit (principal, action == Action::"cancel_order", resource);` },
];

export async function shop(changes: Record<string, unknown> = {}, options: RumoOptions = {}, settings: object = {}) {
  const orders = {
    1: { customer: "Rui", status: "open", parcelIds: ["a", "b"] },
    2: { customer: "Eva", status: "open", parcelIds: ["a", "gone"] },
  };
  const shipped = new Set(["gone"]);
  const calls: string[] = [];
  const world = {
    cancels: (id: string): unknown => Object.assign(orders[id], { status: "cancelled" }) && "Cancelled.",
  };
  const logging = (name: string, execute: (input: never) => unknown) => ({
    execute: async (input: never) => calls.push(`${name} ${Object.values(input)}`) && execute(input),
  });
  const given = {
    get_order: logging("get_order", ({ id }) => JSON.stringify(orders[id] ?? fail(`No order ${id}.`))),
    get_parcel: logging("get_parcel", ({ id }) => ({ content: [], structuredContent: { shipped: shipped.has(id) } })),
    cancel_order: logging("cancel_order", ({ order_id }) => world.cancels(order_id)),
    restore_order: logging("restore_order", () => "Restored."),
  };
  const rumo = await open({ ...SHOP, ...changes }, options);
  const tools = rumo.govern(given, { user: "ana", scope: "chat", tools: settings });
  const cancel = (order_id: unknown) => callAlone(tools.cancel_order, { order_id });
  const writes = () => calls.filter((call) => !call.startsWith("get_"));
  return { rumo, tools, cancel, calls, writes, shipped, world };
}
export const withTools = (tools: object) => ({ tools: { ...SHOP.tools, ...tools } });
export const withMore = (capabilities: object[], more: object = {}) => ({
  capabilities: [...SHOP.capabilities, ...capabilities],
  ...more,
});
