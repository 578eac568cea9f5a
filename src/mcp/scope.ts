import { nameOption } from "../operations/identity.js";

/** The conversation that a request says it belongs to. */
export function scopeOf(meta: Readonly<Record<string, unknown>> | undefined): string | undefined {
  const scope = meta?.["rumo/scope"];
  return scope === undefined ? undefined : nameOption("rumo/scope", scope);
}
