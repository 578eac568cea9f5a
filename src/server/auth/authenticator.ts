import type { IncomingHttpHeaders } from "node:http";
import { nameOption } from "../../operations/identity.js";
import type { ApiKey } from "../../store/api-keys.js";
import type { Store } from "../../store/store.js";
import { forbidden, HttpError, unauthenticated } from "../http/errors.js";
import type { Caller } from "./caller.js";
import { KeyChecker } from "./keys.js";
import type { TokenChecker } from "./oidc.js";

export class Authenticator {
  readonly keys: KeyChecker;
  private readonly tokens: TokenChecker | undefined;

  constructor(store: Store, tokens: TokenChecker | undefined) {
    this.keys = new KeyChecker(store);
    this.tokens = tokens;
  }

  async callerOf(headers: IncomingHttpHeaders): Promise<Caller> {
    const credential = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
    if (credential === undefined) throw unauthenticated("Send a key or a token, as `Authorization: Bearer KEY`.");
    const caller = await this.holderOf(credential);
    const named = headers["rumo-on-behalf-of"];
    if (named === undefined) return caller;
    if (!caller.delegate) throw forbidden("Only a key made with --delegate can act for another user.");
    return { ...caller, user: nameOption("Rumo-On-Behalf-Of", decoded(String(named))), via: caller.user };
  }

  private async holderOf(credential: string): Promise<Caller> {
    if (this.tokens !== undefined && credential.includes(".")) return this.tokens.check(credential);
    const apiKey = await this.keys.check(credential);
    if (apiKey === undefined) throw unauthenticated("The key is unknown, or has been revoked.");
    return holderOfKey(apiKey);
  }
}

function holderOfKey({ id, tenant, user, roles, agent, delegate }: ApiKey): Caller {
  return { tenant, user, roles, agent, delegate, credentialId: id };
}

/** A header cannot hold every name as it is. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new HttpError(400, "INVALID_REQUEST", "Rumo-On-Behalf-Of must be percent-encoded UTF-8.");
  }
}
