// A stand-in for your own API. `node shop.mjs [port]` serves it on loopback.
import { createServer } from "node:http";

const orders = new Map([
  ["7", { id: "7", status: "delivered", cents: 4200 }],
  ["8", { id: "8", status: "delivered", cents: 250000 }],
  ["9", { id: "9", status: "shipped", cents: 990 }],
]);

const server = createServer((request, response) => {
  const [, resource, id, action] = request.url.split("/");
  const order = resource === "orders" ? orders.get(id) : undefined;
  if (order && request.method === "POST" && action === "refund") {
    order.status = "refunded";
    console.log(`Refunded order ${id}.`);
  }
  response.writeHead(order ? 200 : 404, { "content-type": "application/json" });
  response.end(JSON.stringify(order ?? { error: "There is no such order." }));
});

server.listen(Number(process.argv[2] ?? 4000), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});
