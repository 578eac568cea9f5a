import { compact, type ImportResult, type ServiceDefinition } from "../imported.js";
import { badOption, envName, idOf, suffixOf, uniqueNames, wordsOf } from "../names.js";
import { readableNames } from "../readable-names.js";
import type { Fields } from "../schema-keywords.js";
import { celString, envTemplate, literal } from "../text.js";
import { type ApiDocument, listOf, recordOf } from "./document.js";
import type { Operation } from "./operations.js";
import { HEADER_NAME, PLACEHOLDER } from "./parameters.js";

/** How an operation reaches its server: a service, and the keys that travel outside one. */
export interface Access {
  service: string;
  query: Map<string, string>;
  cookies: Map<string, string>;
  /** In lower case. */
  headers: Map<string, string>;
  auth?: ServiceDefinition["auth"];
}

/** Makes the services that operations share, and names the environment variables that they read. */
export class ServiceBuilder {
  readonly #services = new Map<string, ServiceDefinition>();
  readonly #environment = new Map<string, string>();
  /** For each service whose id has a hash, the names that it could go by. */
  readonly #spellings = new Map<string, string[]>();
  /** A word or a few for each URL that only some operations use. */
  readonly #serverNames: ReadonlyMap<string, string>;
  readonly #schemes: Fields;
  readonly #envPrefixOf: (scheme: string) => string;

  constructor(
    private readonly document: ApiDocument,
    private readonly name: string,
    private readonly preferred: string | undefined,
    operations: readonly Operation[],
  ) {
    const { root } = document;
    this.#serverNames = serverNamesOf(operations, documentUrl(document));
    this.#schemes =
      document.resolved(root.securityDefinitions ?? document.resolved(root.components)?.securitySchemes) ?? {};
    const names = Object.keys(this.#schemes);
    this.#envPrefixOf = uniqueNames(new Map(names.map((scheme) => [scheme, envName(name, scheme)])));
    if (preferred !== undefined && !names.includes(preferred)) {
      throw badOption(`The document has no security scheme "${preferred}". It has: ${names.join(", ") || "none"}.`);
    }
  }

  get services(): ServiceDefinition[] {
    const akas = readableNames(this.#spellings, this.#services.keys());
    return [...this.#services.values()].map(({ id, ...service }) => compact({ id, aka: akas.get(id), ...service }));
  }

  get environment(): ImportResult["environment"] {
    return [...this.#environment].map(([name, description]) => ({ name, description }));
  }

  accessFor(operation: Operation, authorization: Fields | undefined): Access {
    const server = this.#serverOf(operation);
    const access: Access = { service: server.id, query: new Map(), cookies: new Map(), headers: new Map() };
    const alternatives = listOf(operation.fields.security ?? this.document.root.security).map(recordOf);
    const optional = alternatives.some((each) => Object.keys(each).length === 0);
    const chosen = this.#choose(alternatives, operation);
    for (const [scheme, scopes] of Object.entries(chosen)) {
      this.#apply(scheme, listOf(scopes).map(String), optional, access);
    }
    if (authorization !== undefined && access.auth === undefined && !access.headers.has("authorization")) {
      const name = this.#variable(envName(this.name, "authorization header"), "The whole Authorization header.");
      access.headers.set("authorization", secretTemplate(name, authorization.required !== true));
    }
    const settings = compact({ url: server.url, headers: Object.fromEntries(access.headers), auth: access.auth });
    if (Object.keys(settings).length > 1) access.service += `-${suffixOf(JSON.stringify(settings))}`;
    this.#services.set(access.service, { id: access.service, ...settings, url: server.readUrl ?? server.url });
    if (access.service !== this.name) {
      const details = [
        [],
        [...Object.keys(chosen), optional ? "optional" : ""],
        Object.values(chosen).flat().slice(0, 1),
      ];
      const spelled = (count: number): string =>
        [server.name, ...wordsOf(idOf(details.slice(0, count).flat().join(" ").toLowerCase()))].join("-");
      this.#spellings.set(access.service, [1, 2, 3].map(spelled));
    }
    return access;
  }

  /** The document's own address is only quoted: a call goes where the operator says, never to production by default. */
  #serverOf({ servers }: Operation): { id: string; name: string; url: string; readUrl?: string } {
    const usual = documentUrl(this.document);
    const own = servers.length === 0 ? usual : serverUrl(servers[0]);
    const description = own === "" ? "The base URL." : `The base URL. The document gives ${own}`;
    const name = own === usual ? this.name : `${this.name}-${this.#serverNames.get(own)}`;
    const variable = envName(name, "url");
    if (own === usual) return { id: name, name, url: envTemplate(this.#variable(variable, description)) };
    const hashed = envName(this.name, suffixOf(own), "url");
    this.#variable(variable, `${description} (or set ${hashed})`);
    const readUrl = `\${!has(env.${variable}) && has(env.${hashed}) ? env.${hashed} : env.${variable}}`;
    return { id: `${this.name}-${suffixOf(own)}`, name, url: envTemplate(hashed), readUrl };
  }

  #choose(alternatives: readonly Fields[], { id }: Operation): Fields {
    const offered = alternatives.filter((each) => Object.keys(each).length > 0);
    const usable = offered.filter((each) => Object.keys(each).every((scheme) => kindOf(this.#scheme(scheme))));
    const chosen = usable.find((each) => this.preferred !== undefined && this.preferred in each) ?? usable[0];
    const label = (each: Fields): string => Object.keys(each).join(" with ");
    const { warnings } = this.document;
    if (chosen === undefined && offered.length > 0) {
      const message = `${id}: it is sent with no credentials, since ${offered.map(label).join(" or ")} is not supported.`;
      warnings.add("UNSUPPORTED_SECURITY", message, "Patch `run` to use a service with an `auth` module.");
    }
    if (chosen === undefined || (this.preferred !== undefined && this.preferred in chosen)) return chosen ?? {};
    for (const other of offered) {
      if (label(other) === label(chosen)) continue;
      const message = `Where ${label(chosen)} and ${label(other)} are alternatives, ${label(chosen)} is used.`;
      warnings.add("ALTERNATIVE_UNUSED", message, "Choose with --auth SCHEME.");
    }
    return chosen;
  }

  #scheme(name: string): Fields {
    return this.document.resolved(this.#schemes[name]) ?? {};
  }

  #apply(name: string, scopes: readonly string[], optional: boolean, access: Access): void {
    const scheme = this.#scheme(name);
    const variable = (suffix: string, description: string): string =>
      this.#variable(`${this.#envPrefixOf(name)}${suffix}`, description);
    switch (kindOf(scheme)) {
      case "apiKey": {
        const key = String(scheme.name);
        const value = secretTemplate(variable("", `The whole value of the ${scheme.in} key ${key}.`), optional);
        if (scheme.in === "header") access.headers.set(key.toLowerCase(), value);
        else access[scheme.in === "query" ? "query" : "cookies"].set(key, value);
        return;
      }
      case "basic": {
        const username = variable("_USERNAME", "The user name for basic authentication.");
        const password = variable("_PASSWORD", "Its password.");
        const encoded = `"Basic " + base64.encode(bytes(env.${username} + ":" + env.${password}))`;
        if (optional) access.headers.set("authorization", `\${has(env.${username}) ? ${encoded} : null}`);
        else access.auth = { basic: { username: envTemplate(username), password: envTemplate(password) } };
        return;
      }
      case "clientCredentials": {
        const tokenUrl = recordOf(recordOf(scheme.flows).clientCredentials).tokenUrl ?? scheme.tokenUrl;
        const oauth2 = compact({
          tokenUrl: envTemplate(variable("_TOKEN_URL", `The OAuth 2 token URL. The document gives ${tokenUrl}`)),
          clientId: envTemplate(variable("_CLIENT_ID", "The OAuth 2 client's id.")),
          clientSecret: envTemplate(variable("_CLIENT_SECRET", "The OAuth 2 client's secret.")),
          scope: literal(scopes.join(" ")) || undefined,
        });
        access.auth = { oauth2 };
        return;
      }
      default: {
        const token = variable("_TOKEN", "A bearer token.");
        if (optional) access.headers.set("authorization", secretTemplate(token, true, "Bearer "));
        else access.auth = { bearer: envTemplate(token) };
      }
    }
  }

  #variable(name: string, description: string): string {
    const upperCase = name.toUpperCase();
    this.#environment.set(upperCase, description);
    return upperCase;
  }
}

function kindOf(scheme: Fields): "apiKey" | "basic" | "bearer" | "clientCredentials" | undefined {
  const type = String(scheme.type === "http" ? scheme.scheme : scheme.type).toLowerCase();
  if (type === "basic" || type === "bearer") return type;
  if (type === "openidconnect") return "bearer";
  if (type === "oauth2") {
    const flows = scheme.flow === undefined ? Object.keys(recordOf(scheme.flows)) : [scheme.flow];
    return flows.includes("clientCredentials") || flows.includes("application") ? "clientCredentials" : "bearer";
  }
  if (type !== "apikey" || typeof scheme.name !== "string") return undefined;
  const hasPlace =
    scheme.in === "header" ? HEADER_NAME.test(scheme.name) : scheme.in === "query" || scheme.in === "cookie";
  return hasPlace ? "apiKey" : undefined;
}

/** A null is left out of a request. */
function secretTemplate(name: string, optional: boolean, before = ""): string {
  if (!optional) return before + envTemplate(name);
  return `\${has(env.${name}) ? ${before === "" ? "" : `${celString(before)} + `}env.${name} : null}`;
}

/** By the words in which each differs from the usual URL: `uploads` for uploads.shop.example. */
function serverNamesOf(operations: readonly Operation[], usual: string): Map<string, string> {
  const common = new Set(["http", "https", ...wordsOf(idOf(usual))]);
  const urls = operations.flatMap(({ servers }) => (servers.length === 0 ? [] : serverUrl(servers[0])));
  const nameOf = (url: string): string =>
    wordsOf(idOf(url))
      .filter((word) => !common.has(word))
      .join("-") || "other";
  return readableNames(new Map(urls.filter((url) => url !== usual).map((url) => [url, [nameOf(url)]])), []);
}

function documentUrl({ root, isSwagger }: ApiDocument): string {
  if (!isSwagger) return serverUrl(listOf(root.servers)[0]);
  const origin = root.host === undefined ? "" : `${listOf(root.schemes)[0] ?? "https"}://${root.host}`;
  return `${origin}${root.basePath ?? ""}`.replace(/\/$/, "");
}

function serverUrl(server: unknown): string {
  const { url = "", variables } = recordOf(server);
  const withDefault = (whole: string, name: string): string =>
    String(recordOf(recordOf(variables)[name]).default ?? whole);
  return String(url).replace(PLACEHOLDER, withDefault).replace(/\/$/, "");
}
