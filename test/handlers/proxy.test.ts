import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { type AddressInfo, connect, type Server, type Socket } from "node:net";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { transportFailureIn } from "../../src/handlers/classify.js";
import { proxyFor } from "../../src/handlers/http/proxy.js";
import { outboundFetch } from "../../src/handlers/outbound-fetch.js";
import { failureOf, resultOf, serve, subject } from "./harness.js";

afterEach(() => void vi.unstubAllEnvs());

function useProxies(variables: Record<string, string>) {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"]) {
    vi.stubEnv(name, undefined);
    vi.stubEnv(name.toUpperCase(), undefined);
  }
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

async function listening(server: Server) {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return (server.address() as AddressInfo).port;
}

/** A proxy for https, whose every tunnel is handed to `answer`. */
async function tunnelling(answer: (socket: Socket) => void) {
  const asked: { url?: string; authorization?: string }[] = [];
  const server = createHttpServer().on("connect", ({ url, headers }, socket: Socket) => {
    asked.push({ url, authorization: headers["proxy-authorization"] });
    answer(socket);
  });
  useProxies({ HTTPS_PROXY: `ana:p%40ss-word@127.0.0.1:${await listening(server)}` });
  return asked;
}

const post = (url: string) => subject({ kind: "http", method: "POST", url });

describe("which proxy is used", () => {
  it.each([
    ["", "http://localhost/", true],
    ["*", "https://a.test/", false],
    ["a.test", "https://api.A.test/", false],
    [".a.test", "https://a.test/", false],
    ["x, *.a.test", "https://api.a.test./", false],
    ["a.test", "https://data.test/", true],
    ["a.test,", "https://a.test.b.test/", true],
    ["a.test:443", "https://a.test/", false],
    ["a.test:8443", "https://a.test/", true],
    ["10.0.0.0/8", "http://10.1.2.3/", false],
    ["10.0.0.0/8 10.0.0.0/99", "http://11.1.2.3/", true],
    ["2.3", "http://10.1.2.3/", true],
    ["::1", "http://[::1]:81/", false],
    ["[::1]:81", "http://[::1]:81/", false],
    ["fd00::/8", "http://[fd12::1]/", false],
  ])("with NO_PROXY=%s, %s is proxied: %s", (NO_PROXY, url, proxied) => {
    useProxies({ HTTP_PROXY: "p:1", HTTPS_PROXY: "p:1", NO_PROXY });
    expect(proxyFor(new URL(url))?.href).toBe(proxied ? "http://p:1/" : undefined);
  });

  it("goes by the scheme, and prefers lower case", () => {
    useProxies({ https_proxy: "http://lower", HTTPS_PROXY: "http://upper" });
    expect(proxyFor(new URL("https://a.test"))?.host).toBe("lower");
    expect(proxyFor(new URL("http://a.test"))).toBeUndefined();
  });

  it("sends nothing past a proxy that it cannot use", async () => {
    const service = await serve();
    useProxies({ HTTP_PROXY: "socks5://ana:pass-word@127.0.0.1:1" });
    const failure = failureOf(await post(service.url).call());
    expect(failure).toMatchObject({
      delivery: "unsent",
      message: "The proxy in HTTP_PROXY is not an http or https URL",
    });
    expect(service.requests).toEqual([]);
  });
});

describe("through a proxy", () => {
  it("asks for a token and sends the write, once each", async () => {
    const proxy = await serve(() => ({ json: { access_token: "token-1" } }));
    useProxies({ HTTP_PROXY: proxy.url.replace("//", "//ana:100%@") });
    const auth = { kind: "oauth2", tokenUrl: "http://id.invalid/token", clientId: "a", clientSecret: "b" } as const;
    const handler = { kind: "http", method: "POST", service: "api", path: "/pay", body: null } as const;
    resultOf(await subject(handler, { service: { url: "http://api.invalid:81", auth } }).call());
    expect(proxy.requests.map(({ url }) => url)).toEqual(["http://id.invalid/token", "http://api.invalid:81/pay"]);
    expect(proxy.requests[1]?.headers).toMatchObject({
      authorization: "Bearer token-1",
      "proxy-authorization": `Basic ${btoa("ana:100%")}`,
      "content-length": "0",
    });
  });

  it("tunnels https, checks the certificate, and keeps the proxy's password from the service", async () => {
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=api.invalid -keyout -";
    const pem = execFileSync("openssl", request.split(" "), { stdio: "pipe" });
    const received: unknown[] = [];
    const service = createHttpsServer({ key: pem, cert: pem }, ({ headers }, response) => {
      received.push(headers["proxy-authorization"]);
      response.end("paid");
    });
    const port = await listening(service);
    const asked = await tunnelling((socket) => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(connect(port, "127.0.0.1").on("error", () => {})).pipe(socket);
    });
    expect(failureOf(await post("https://api.invalid").call())).toMatchObject({ delivery: "unsent", transient: false });

    vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
    expect(resultOf(await post("https://api.invalid").call())).toBe("paid");
    expect(await (await outboundFetch("https://api.invalid")).text()).toBe("paid");
    expect(asked).toEqual(Array(3).fill({ url: "api.invalid:443", authorization: `Basic ${btoa("ana:p@ss-word")}` }));
    expect(received).toEqual([undefined, undefined]);
  });

  it.each([
    ["HTTP/1.1 407 No\r\n\r\n", false],
    ["HTTP/1.1 404 No\r\n\r\n", false],
    ["HTTP/1.1 502 No\r\n\r\n", true],
    ["", true],
  ])("leaves no doubt when the tunnel is answered with %j", async (answer, transient) => {
    await tunnelling((socket) => socket.end(answer));
    const failure = failureOf(await post("https://api.invalid").call());
    expect(failure).toMatchObject({ delivery: "unsent", transient, message: expect.stringContaining("proxy") });
    const error = await outboundFetch("https://api.invalid").catch((thrown) => thrown);
    expect(transportFailureIn(error)).toEqual(failure);
  });

  it("gives up on a silent proxy, with nothing sent and no connection left", async () => {
    const controller = new AbortController();
    let ended: Promise<unknown> | undefined;
    await tunnelling((socket) => {
      ended = once(socket.resume(), "end");
      controller.abort(new Error("enough"));
    });
    await expect(outboundFetch("https://api.invalid", { signal: controller.signal })).rejects.toThrow("enough");
    await ended;
    const outcome = await post("https://api.invalid").call({}, { timeoutMs: 50 });
    expect(failureOf(outcome)).toMatchObject({ class: "TIMEOUT", delivery: "unsent" });
  });

  it("leaves no doubt at a 407 or a proxy that is down, but does at a 502", async () => {
    const statuses = [407, 502];
    const proxy = await serve(({ headers }) => ({
      status: statuses.shift(),
      body: `pass-word ${headers["proxy-authorization"]}`,
    }));
    useProxies({ HTTP_PROXY: proxy.url.replace("//", "//ana:pass-word@") });
    const write = post("http://api.invalid");
    expect(failureOf(await write.call())).toMatchObject({ class: "AUTHORIZATION_ERROR", delivery: "unsent" });
    const lost = failureOf(await write.call());
    expect(lost).toMatchObject({ delivery: "unknown", message: expect.not.stringMatching(/pass-word|YW5h/) });
    await proxy.close();
    expect(failureOf(await write.call())).toMatchObject({ class: "NETWORK", delivery: "unsent", transient: true });
  });
});
