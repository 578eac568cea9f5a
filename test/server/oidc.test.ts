import { exportJWK, generateKeyPair, type JWTPayload, SignJWT, UnsecuredJWT } from "jose";
import { describe, expect, it, onTestFinished } from "vitest";
import { createClient, type RumoClient } from "../../src/client/index.js";
import type { OidcOptions } from "../../src/server/auth/oidc.js";
import { startLoopback } from "../support/loopback.js";
import { approve, Plant, type Site, serve, start, statusOf } from "./harness.js";

const keys = await generateKeyPair("ES256");

interface Setting {
  site: Site;
  usual: JWTPayload;
  holding(claims: JWTPayload, key?: typeof keys.privateKey): Promise<RumoClient>;
}

async function withIssuer(options: Partial<OidcOptions> = {}, status = 200): Promise<Setting> {
  const jwks = { keys: [await exportJWK(keys.publicKey)] };
  const issuer = await startLoopback(({ path, headers }) => {
    const url = `http://${headers.host}`;
    return { status, json: path === "/keys" ? jwks : { issuer: url, jwks_uri: `${url}/keys` } };
  });
  onTestFinished(() => issuer.close());
  const site = await serve({
    catalog: new Plant().catalog(),
    oidc: { issuer: issuer.url, audience: "rumo", ...options },
  });
  const usual = { iss: issuer.url, aud: "rumo", exp: Date.now() / 1000 + 600, sub: "bia", tenant: "acme" };
  return {
    site,
    usual,
    async holding(claims, signer = keys.privateKey) {
      const key = await new SignJWT({ ...usual, ...claims }).setProtectedHeader({ alg: "ES256" }).sign(signer);
      return createClient({ url: site.url, key });
    },
  };
}

describe("OIDC tokens", () => {
  it("give the tenant, user and roles, beside keys", async () => {
    const { site, holding } = await withIssuer();
    const run = await start(await site.as("ana", ["technician"]), "release");
    expect(await statusOf(approve(await holding({}), run))).toBe(403);
    expect(await statusOf(approve(await holding({ roles: ["supervisor"], agent: true }), run))).toBe(403);
    expect(await statusOf(approve(await holding({ roles: ["supervisor"], tenant: "rival" }), run))).toBe(404);
    expect((await approve(await holding({ roles: ["supervisor"] }), run)).status).toBe("COMPLETED");
  });

  it("are refused unless they are the issuer's, for this audience, in time and complete", async () => {
    const { site, usual, holding } = await withIssuer();
    const faults = [
      { iss: "https://other.example" },
      { aud: "other" },
      { exp: 1 },
      { exp: undefined },
      { tenant: undefined },
      { sub: "" },
      { roles: 7 },
    ];
    for (const claims of faults) expect(await statusOf((await holding(claims)).me())).toBe(401);
    const stranger = await generateKeyPair("ES256");
    expect(await statusOf((await holding({}, stranger.privateKey)).me())).toBe(401);
    for (const key of [new UnsecuredJWT(usual).encode(), "a.b.c"]) {
      expect(await statusOf(createClient({ url: site.url, key }).me())).toBe(401);
    }
  });

  it("may use other claims, and a fixed tenant", async () => {
    const { holding } = await withIssuer({ tenant: "only", claims: { user: "email", roles: "realm_access.roles" } });
    const client = await holding({ email: "bia@example.com", realm_access: { roles: ["admin"] }, roles: ["other"] });
    expect(await client.me()).toMatchObject({ tenant: "only", user: "bia@example.com", roles: ["admin"] });
  });

  it("need an issuer whose URL holds no password", async () => {
    await expect(withIssuer({ issuer: "http://ana:hunter2@127.0.0.1" })).rejects.toMatchObject({
      code: "INVALID_OIDC",
    });
  });

  it("get 503 while the issuer is down", async () => {
    expect(await statusOf((await (await withIssuer({}, 500)).holding({})).me())).toBe(503);
  });
});
