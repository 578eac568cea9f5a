import { once } from "node:events";
import { describe, expect, it } from "vitest";
import { networkClassOf, transportFailureIn } from "../../src/handlers/classify.js";
import { outboundFetch } from "../../src/handlers/outbound-fetch.js";
import { serve } from "./harness.js";

describe("outboundFetch", () => {
  it("sends a request as fetch would, and returns the reply", async () => {
    const { url, requests } = await serve(() => ({ status: 201, json: { id: 1 }, headers: { "x-id": "7" } }));
    const request = new Request(`${url}/a?b`, { method: "POST", body: new URLSearchParams({ name: "é" }) });
    const response = await outboundFetch(request);
    expect([response.status, response.headers.get("x-id"), await response.json()]).toEqual([201, "7", { id: 1 }]);
    expect(requests).toMatchObject([{ method: "POST", url: "/a?b", body: "name=%C3%A9" }]);
    expect(requests[0]?.headers["content-type"]).toContain("x-www-form-urlencoded");
  });

  it("asks for no compression, which it would not undo", async () => {
    const { url, requests } = await serve();
    await outboundFetch(url, { headers: { "Accept-Encoding": "gzip" } });
    expect(requests[0]?.headers["accept-encoding"]).toBe("identity");
  });

  it("follows no redirect", async () => {
    const { url, requests } = await serve(() => ({ status: 307, headers: { location: "/again" } }));
    expect((await outboundFetch(url, { method: "POST", body: "pay" })).status).toBe(307);
    await expect(outboundFetch(url, { redirect: "error" })).rejects.toThrow("fetch failed");
    expect(requests.map(({ path }) => path)).toEqual(["/", "/"]);
  });

  it("has no body for a 204", async () => {
    const { url } = await serve(() => ({ status: 204 }));
    expect((await outboundFetch(url)).body).toBeNull();
  });

  it.each(["abort", "cancel"])("streams the body until the caller's %s closes the connection", async (how) => {
    let closed: Promise<unknown> | undefined;
    const { url } = await serve((_, response) => {
      closed = once(response, "close");
      response.write("first");
      return "hang";
    });
    const controller = new AbortController();
    const reader = (await outboundFetch(url, { signal: controller.signal })).body?.getReader();
    expect(Buffer.from((await reader?.read())?.value ?? []).toString()).toBe("first");
    if (how === "cancel") await reader?.cancel();
    else {
      controller.abort(new Error("enough"));
      await expect(reader?.read()).rejects.toThrow("enough");
    }
    await closed;
  });

  it("tells a lost reply from a request that never left, and sends neither again", async () => {
    const server = await serve(() => "reset");
    const failed = () => outboundFetch(server.url, { method: "POST", body: "pay" }).catch((error) => error);
    const lost = await failed();
    expect([transportFailureIn(lost)?.delivery, networkClassOf(lost)]).toEqual(["unknown", "NETWORK"]);
    await server.close();
    expect(transportFailureIn(await failed())?.delivery).toBe("unsent");
    expect(server.requests).toHaveLength(1);
  });

  it("fails on a body that is cut short", async () => {
    const { url } = await serve((_, response) => {
      response.write("half", () => response.destroy());
      return "hang";
    });
    await expect(outboundFetch(url).then((response) => response.text())).rejects.toThrow("fetch failed");
  });
});
