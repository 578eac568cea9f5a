// node service.mjs [port]: a pretend shop. It checks an order's state, but not whose it is.
import { found, isMain, ok, refuse, router, serve } from "../serve.mjs";

const CUSTOMERS = [
  {
    id: "C1",
    email: "ana@example.com",
    name: "Ana Lima",
    zip: "10001",
    cards: ["visa-1"],
    giftCards: { "gift-1": 500 },
  },
  { id: "C2", email: "bo@example.com", name: "Bo Chen", zip: "94110", cards: ["visa-2"], giftCards: {} },
];
const VARIANTS = [
  { id: "lamp-red", product: "lamp", cents: 4000, available: true },
  { id: "lamp-blue", product: "lamp", cents: 4200, available: true },
  { id: "lamp-brass", product: "lamp", cents: 9000, available: true },
  { id: "lamp-green", product: "lamp", cents: 4000, available: false },
  { id: "desk-oak", product: "desk", cents: 25000, available: true },
];
const variant = (id) => VARIANTS.find((each) => each.id === id);

function newOrder(id, customer, status) {
  const { cards } = customer;
  return [
    id,
    { id, customerId: customer.id, status, address: "1 Old Road", paymentId: cards[0], items: [VARIANTS[0]] },
  ];
}

function findCustomer({ query }) {
  const byEmail = (customer) => customer.email === query.get("email");
  const byName = (customer) => customer.name === query.get("name") && customer.zip === query.get("zip");
  return found(CUSTOMERS.find((customer) => byEmail(customer) || byName(customer)));
}

function swapped(order, { itemId, newItemId }) {
  return order.items.map((item) => (item.id === itemId ? variant(newItemId) : item));
}

export function createShop() {
  const [ana, bo] = CUSTOMERS;
  const orders = new Map([
    newOrder("W1", ana, "pending"),
    newOrder("W2", ana, "delivered"),
    newOrder("W3", ana, "processed"),
    newOrder("W4", bo, "pending"),
    newOrder("W5", ana, "pending"),
  ]);
  const change = (needs, changes) => (request, id) => {
    const order = orders.get(id);
    if (order === undefined) return found(order);
    if (order.status !== needs) return refuse(409, `The order is ${order.status}`);
    return ok(Object.assign(order, changes(request.json, order)));
  };
  const handle = router({
    "GET /customer": findCustomer,
    "GET /variants/:id": (_, id) => found(variant(id)),
    "GET /orders/:id": (_, id) => found(orders.get(id)),
    "POST /orders/:id/cancel": change("pending", ({ reason }) => ({ status: "cancelled", reason })),
    "POST /orders/:id/return": change("delivered", ({ payment }) => ({
      status: "return requested",
      refundTo: payment,
    })),
    "POST /orders/:id/address": change("pending", ({ address }) => ({ address })),
    "POST /orders/:id/items": change("pending", (swap, order) => ({
      status: "pending (item modified)",
      items: swapped(order, swap),
    })),
    "POST /orders/:id/exchange": change("delivered", (swap, order) => ({
      status: "exchange requested",
      items: swapped(order, swap),
    })),
  });
  return { handle, orders };
}

if (isMain(import.meta.url)) {
  const { url } = await serve(createShop().handle, Number(process.argv[2] ?? 4011));
  console.log(`export SHOP_URL=${url}`);
}
