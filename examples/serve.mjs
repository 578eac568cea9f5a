// What the examples' pretend services share: a router, and an HTTP server on loopback.
import { realpathSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const ok = (json, status = 200) => ({ status, json });
export const refuse = (status, error) => ({ status, json: { error } });
export const found = (json) => (json === undefined ? refuse(404, "Not found") : ok(json));

/** Turns `{ "GET /orders/:id": (request, id) => reply }` into one function of a request. */
export function router(routes) {
  const table = Object.entries(routes).map(([route, answer]) => ({
    pattern: new RegExp(`^${route.replaceAll(/:\w+/g, "([^/]+)")}$`),
    answer,
  }));
  return (request) => {
    for (const { pattern, answer } of table) {
      const match = pattern.exec(`${request.method} ${request.path}`);
      if (match !== null) return answer(request, ...match.slice(1).map(decodeURIComponent));
    }
    return refuse(404, "No such route");
  };
}

/** Answers a repeated Idempotency-Key with its first reply, and does nothing again. */
export function once(answer) {
  const replies = new Map();
  return (request, ...parameters) => {
    const key = request.headers["idempotency-key"];
    if (key === undefined) return answer(request, ...parameters);
    if (!replies.has(key)) replies.set(key, structuredClone(answer(request, ...parameters)));
    return replies.get(key);
  };
}

export function isMain(moduleUrl) {
  return process.argv[1] !== undefined && realpathSync(process.argv[1]) === fileURLToPath(moduleUrl);
}

/** Resolves with the server and its address. Port 0 takes a free one. */
export async function serve(handle, port) {
  const server = createServer(async (incoming, response) => {
    const reply = await replyTo(incoming, handle).catch((error) => refuse(400, error.message));
    response.writeHead(reply.status, { "content-type": "application/json" });
    response.end(JSON.stringify(reply.json));
  });
  await new Promise((resolve, reject) => server.on("error", reject).listen(port, "127.0.0.1", resolve));
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

async function replyTo(incoming, handle) {
  const { method, headers } = incoming;
  const { pathname, searchParams } = new URL(incoming.url, "http://127.0.0.1");
  const body = await text(incoming);
  const json = headers["content-type"]?.includes("json") ? JSON.parse(body) : undefined;
  return handle({ method, path: pathname, query: searchParams, headers, body, json });
}
