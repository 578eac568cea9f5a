import type { Catalog } from "../../model/catalog.js";
import { isRecord } from "../../model/facts.js";
import type { Service, ServiceAuth } from "../../model/service.js";
import type { Attempt } from "../attempt.js";
import { CallError, unsent } from "../call-error.js";
import { thrownFailure } from "../classify.js";
import { copyPrincipal } from "../function.js";
import { basicAuthorization, checkedHeaders, noteCredentialHeader } from "../http/headers.js";
import type { Transport } from "../http/transport.js";
import { buildUrl } from "../http/url.js";
import type { ModuleLoader, ModuleReference } from "../module.js";
import type { Renderer } from "../render.js";
import { clientAuthorization, type OAuthClient, type Token, TokenCache } from "./oauth.js";

type Headers = Readonly<Record<string, string>>;

/** How one call proves itself to a service. */
export interface Credentials {
  /** Rejects with a failure that is `unsent`. */
  headers(): Promise<Headers>;
  /** Forgets a token that the service refused. Absent where asking again would give the same one. */
  discard?(): void;
}

export class Services {
  readonly #tokens: TokenCache;

  constructor(
    private readonly catalog: Catalog,
    transport: Transport,
    private readonly modules: ModuleLoader,
  ) {
    this.#tokens = new TokenCache(transport);
  }

  get(id: string): Service {
    const service = this.catalog.services.get(id);
    if (service === undefined) throw unsent(`There is no service ${id}`, "SYSTEM_ERROR");
    return service;
  }

  credentialsFor({ id, auth }: Service, attempt: Attempt, renderer: Renderer): Credentials | undefined {
    if (auth === undefined) return undefined;
    const where = `the auth of the service ${id}`;
    const secret = (template: string): string => {
      const value = renderer.text(template, where);
      attempt.noteCredential(value);
      return value;
    };
    switch (auth.kind) {
      case "bearer": {
        const token = secret(auth.token).trim();
        if (token === "") throw unsent(`The token of the service ${id} is empty`, "AUTHORIZATION_ERROR");
        return fixed(`Bearer ${token}`, attempt);
      }
      case "basic": {
        const username = renderer.text(auth.username, where);
        const password = secret(auth.password);
        // Some services take their key as the user name, with no password.
        if (password === "") attempt.noteCredential(username);
        if (username.includes(":")) throw unsent(`Cannot render ${where}: a user name cannot hold a colon`);
        return fixed(basicAuthorization(username, password), attempt);
      }
      case "oauth2":
        return this.#oauth(id, clientOf(auth, secret(auth.clientSecret), renderer, where), attempt);
      case "module": {
        let headers: Promise<Headers> | undefined;
        return { headers: () => (headers ??= this.#askModule(id, auth, attempt)) };
      }
    }
  }

  close(): void {
    this.#tokens.close();
  }

  #oauth(id: string, client: OAuthClient, attempt: Attempt): Credentials {
    const { principal, timeoutMs } = attempt.call;
    noteCredentialHeader(clientAuthorization(client), attempt);
    let token: Token | undefined;
    return {
      headers: async () => {
        token = await this.#tokens.get(principal.tenant, client, timeoutMs).catch((error: unknown) => {
          throw error instanceof CallError ? error.deliveredAs("unsent", `No token for the service ${id}`) : error;
        });
        return checkedHeaders({ authorization: `Bearer ${token.value}` }, attempt);
      },
      discard: () => {
        if (token !== undefined) token.renewAt = 0;
      },
    };
  }

  async #askModule(id: string, reference: ModuleReference, attempt: Attempt): Promise<Headers> {
    const authenticate = await this.modules.load(reference);
    const { env, signal, call } = attempt;
    let headers: unknown;
    try {
      headers = await authenticate({ service: id, principal: copyPrincipal(call.principal), env, signal });
    } catch (error) {
      throw new CallError(thrownFailure(error)).deliveredAs("unsent", `The auth module of the service ${id} failed`);
    }
    if (headers instanceof globalThis.Headers) headers = Object.fromEntries(headers);
    if (!isRecord(headers) || Object.values(headers).some((value) => typeof value !== "string")) {
      throw unsent(`The auth module of the service ${id} must return an object of headers`, "SYSTEM_ERROR");
    }
    for (const value of Object.values(headers)) noteCredentialHeader(String(value), attempt);
    return checkedHeaders(headers, attempt);
  }
}

function fixed(authorization: string, attempt: Attempt): Credentials {
  const headers = Promise.resolve(checkedHeaders({ authorization }, attempt));
  return { headers: () => headers };
}

function clientOf(
  auth: Extract<ServiceAuth, { kind: "oauth2" }>,
  secret: string,
  renderer: Renderer,
  where: string,
): OAuthClient {
  return {
    tokenUrl: buildUrl(renderer.pieces(auth.tokenUrl, where), where),
    id: renderer.text(auth.clientId, where),
    secret,
    scope: auth.scope && renderer.text(auth.scope, where),
    audience: auth.audience && renderer.text(auth.audience, where),
  };
}
