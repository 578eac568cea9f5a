import { resolve } from "node:path";
import type { Service } from "../../model/service.js";
import { withoutPassword } from "../../model/sql-handler.js";
import type { ToolServer } from "../../model/tool.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import { serverSnippets } from "../schema/handlers/mcp.js";
import { checkSnippets, readsVariable, type Snippet, templatesAt } from "../snippet.js";
import type { Entry } from "./declarations.js";
import type { ModuleFiles } from "./module-files.js";

/** No `facts`: a service is shared by capabilities that have different ones. */
const VARIABLES = ["env", "principal", "now"];

export function serviceSnippets({ url, headers, auth }: Service): Snippet[] {
  const snippets = templatesAt({ url, headers }, [], VARIABLES);
  if (auth === undefined || auth.kind === "module") return snippets;
  const { kind, ...fields } = auth;
  return [...snippets, ...templatesAt(auth.kind === "bearer" ? auth.token : fields, ["auth", kind], VARIABLES)];
}

const SECRET_KEYS = new Set(["bearer", "password", "clientsecret", "authorization"]);

export function serviceOf(
  { value: service, place }: Entry<Service>,
  modules: ModuleFiles,
  problems: Problems,
): Service {
  const snippets = serviceSnippets(service);
  checkSnippets(snippets, place, problems);
  for (const snippet of snippets) {
    const key = String(snippet.path.at(-1));
    if (!SECRET_KEYS.has(key.toLowerCase()) || snippet.source === "" || readsVariable(snippet, "env")) continue;
    const message = `${key} is written in the catalog, so whoever can read that has it.`;
    problems.warn(
      "LITERAL_SECRET",
      at(place, ...snippet.path),
      message,
      'Read it from the environment: "${env.NAME}".',
    );
  }
  if (withoutPassword(service.url, "") !== service.url) {
    const message = "the URL's password is written in the catalog, so whoever can read that has it.";
    problems.warn("LITERAL_SECRET", at(place, "url"), message, 'Read it from the environment: "${env.NAME}".');
  }
  if (service.auth?.kind !== "module") return service;
  const auth = { ...service.auth, path: resolve(place.document.folder, service.auth.path) };
  modules.read(auth, at(place, "auth", "module"));
  return { ...service, auth };
}

export function toolServerOf({ value, place }: Entry<ToolServer>, problems: Problems): ToolServer {
  const { server } = value;
  checkSnippets(serverSnippets(server), place, problems);
  return "url" in server ? value : { ...value, server: { ...server, cwd: place.document.folder } };
}
