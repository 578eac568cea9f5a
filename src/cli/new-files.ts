import { lstatSync } from "node:fs";
import { RumoError } from "../model/diagnostic.js";

/** A link that leads nowhere counts too. */
export function exists(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

export function refuseToOverwrite(paths: readonly string[], hint: string): void {
  const taken = paths.find(exists);
  if (taken === undefined) return;
  const message = `${taken} is already there, so nothing was written.`;
  throw new RumoError("invalid", "ALREADY_EXISTS", message, [{ code: "ALREADY_EXISTS", message, hint }]);
}
