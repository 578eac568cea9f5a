import { isRecord } from "../model/facts.js";
import { withoutPassword } from "../model/sql-handler.js";
import type { CatalogContent } from "./assemble.js";

const CONCEALED = "[credential]";
/** Settings that may hold a credential under any name. */
const SECRET_MAPS = new Set(["headers", "cookies", "env"]);
const SECRET_FIELDS = new Set(["token", "password", "clientSecret", "apiKey"]);
/** Where those stand, in a capability, a service, a server, a model or a tenant. */
const HOLDERS = new Set(["run", "dryRun", "batch", "server", "auth"]);
const PLAIN_HEADERS = new Set(["accept", "content-type", "user-agent"]);

/** The content without the credentials that are written out in it, or the very same object if there are none. */
export function concealCredentials(content: CatalogContent): CatalogContent {
  let found = false;
  // A template names where its secret is, and does not hold it.
  const text = (value: unknown): unknown => {
    if (typeof value !== "string" || value === "" || value.includes("${")) return value;
    found = true;
    return CONCEALED;
  };
  const url = (value: string): string => {
    const concealed = withoutPassword(value, CONCEALED);
    found ||= concealed !== value;
    return concealed;
  };
  const settings = <Holder extends object>(holder: Holder): Holder =>
    withValues(holder, (key, value) => {
      if (SECRET_FIELDS.has(key)) return text(value);
      if (key === "url" && typeof value === "string") return url(value);
      if (!isRecord(value)) return value;
      if (HOLDERS.has(key)) return settings(value);
      if (!SECRET_MAPS.has(key)) return value;
      return withValues(value, (name, entry) => (PLAIN_HEADERS.has(name.toLowerCase()) ? entry : text(entry)));
    });
  const concealed = {
    ...content,
    capabilities: content.capabilities.map(settings),
    services: content.services.map(settings),
    servers: content.servers?.map(settings),
    models: content.models?.map(settings),
    tenants: content.tenants.map(settings),
  };
  return found ? concealed : content;
}

/** It copies only what changes, since most of a large catalog does not. */
function withValues<Shape extends object>(shape: Shape, change: (key: string, value: unknown) => unknown): Shape {
  let result = shape;
  for (const [key, value] of Object.entries(shape)) {
    const changed = change(key, value);
    if (changed !== value) result = { ...result, [key]: changed };
  }
  return result;
}
