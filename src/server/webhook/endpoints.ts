import { type Env, tenantEnv } from "../../handlers/environment.js";
import { RumoError } from "../../model/diagnostic.js";
import { holdsCredentials } from "../../model/url.js";
import type { Context } from "../../operations/context.js";
import { signingKeyOf } from "./signature.js";

const URL_NAME = "RUMO_WEBHOOK_URL";
const SECRET_NAME = "RUMO_WEBHOOK_SECRET";
const SHORTEST_SECRET = 16;

export interface Endpoint {
  url: string;
  key: Buffer;
}

/** The tenants that may have a webhook: all of them if the process has one. */
export function tenantsWithWebhooks({ catalogs, env: processEnv }: Context): "all" | string[] {
  if (processEnv[URL_NAME]) return "all";
  return [...catalogs.inForce.catalog.tenants.values()].filter(({ env }) => URL_NAME in env).map(({ id }) => id);
}

/** It comes from the tenant's `env`, like its other credentials. Throws if it is only half set up. */
export function endpointOf({ catalogs, env: processEnv }: Context, tenant: string): Endpoint | undefined {
  const own = catalogs.inForce.catalog.tenants.get(tenant)?.env ?? {};
  const env = tenantEnv(catalogs.inForce.catalog, processEnv, { tenant, user: "", roles: [] });
  // A tenant's own receiver must not learn the secret that signs everyone else's messages.
  const lacksOwnSecret = URL_NAME in own && !(SECRET_NAME in own);
  return endpointIn(lacksOwnSecret ? { [URL_NAME]: env[URL_NAME] } : env, tenant);
}

/** At the start, so that a webhook that could never be sent is no surprise later. */
export function checkEndpoints(context: Context): void {
  endpointIn(context.env);
  for (const tenant of context.catalogs.inForce.catalog.tenants.keys()) endpointOf(context, tenant);
}

function endpointIn({ [URL_NAME]: url, [SECRET_NAME]: secret = "" }: Env, tenant?: string): Endpoint | undefined {
  if (!url) return undefined;
  const invalid = (problem: string): RumoError =>
    new RumoError("invalid", "INVALID_WEBHOOK", tenant === undefined ? problem : `Tenant "${tenant}": ${problem}`);
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) throw invalid(`${URL_NAME} must be an http or https URL.`);
  if (holdsCredentials(new URL(url))) throw invalid(`${URL_NAME} cannot hold a user name or password.`);
  if (secret.length < SHORTEST_SECRET) {
    throw invalid(`${URL_NAME} needs a ${SECRET_NAME} beside it, of ${SHORTEST_SECRET} characters or more.`);
  }
  const key = signingKeyOf(secret);
  if (key === undefined || key.length < SHORTEST_SECRET) {
    throw invalid(
      `A ${SECRET_NAME} that starts with whsec_ must go on with ${SHORTEST_SECRET} bytes or more, in base64.`,
    );
  }
  return { url, key };
}
