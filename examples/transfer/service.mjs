// node service.mjs [port]: a pretend bank. It refuses to post to the account SANCTIONED.
import { found, isMain, ok, once, refuse, router, serve } from "../serve.mjs";

export const TOKEN = "example-bank-token";

const account = (id, owner, available, open = true) => [id, { id, owner, available, open }];

export function createBank() {
  const accounts = new Map([
    account("ACME", "Acme Ltd", 5_000_000),
    account("GLOBEX", "Globex Inc", 0),
    account("CLOSED", "Initech", 0, false),
    account("SANCTIONED", "Umbrella SA", 0),
  ]);
  const holds = new Map();

  function place({ json: { fromId, cents } }) {
    const source = accounts.get(fromId);
    if (!(source?.available >= cents)) return refuse(402, "Not enough money");
    source.available -= cents;
    const hold = { id: `H${holds.size + 1}`, fromId, cents, status: "held" };
    holds.set(hold.id, hold);
    return ok(hold, 201);
  }

  function settle(id, status, payeeId) {
    const hold = holds.get(id);
    if (hold?.status !== "held") return refuse(409, "There is no such open hold");
    if (payeeId === "SANCTIONED") return refuse(422, "The payee failed screening");
    accounts.get(payeeId).available += hold.cents;
    return ok(Object.assign(hold, { status }));
  }

  const route = router({
    "GET /accounts/:id": (_, id) => found(accounts.get(id)),
    "GET /holds/:id": (_, id) => found(holds.get(id)),
    "POST /holds": once(place),
    "POST /holds/:id/post": ({ json }, id) => settle(id, "posted", json.toId),
    "DELETE /holds/:id": once((_, id) => settle(id, "released", holds.get(id)?.fromId)),
  });
  const handle = (request) =>
    request.headers.authorization === `Bearer ${TOKEN}` ? route(request) : refuse(401, "Wrong token");
  return { handle, accounts, holds };
}

if (isMain(import.meta.url)) {
  const { url } = await serve(createBank().handle, Number(process.argv[2] ?? 4012));
  console.log(`export BANK_URL=${url} BANK_TOKEN=${TOKEN}`);
}
