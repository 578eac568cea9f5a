import { messageOf, RumoError } from "../../model/diagnostic.js";
import { fullError } from "../sql/errors.js";

/** A server as messages may name it. */
export interface Place {
  /** `host:port/database`. */
  name: string;
  password?: string;
}

/** The SQLSTATE, if the server itself sent this error. */
export function stateOf(error: unknown): string | undefined {
  const { code, severity } = (error ?? {}) as { code?: unknown; severity?: unknown };
  return typeof code === "string" && typeof severity === "string" ? code : undefined;
}

/** The server rolled the transaction back to break a tie with another, so it can simply run again. */
export function lostRace(error: unknown): boolean {
  return stateOf(error) === "40P01" || stateOf(error) === "40001";
}

/** It is about one statement, and the connection is sound. */
export function isStatementError(error: unknown): boolean {
  const state = stateOf(error);
  return error instanceof RumoError || (state !== undefined && !/^(08|25P03|57|58)/.test(state));
}

export function postgresError(error: unknown, place: Place): RumoError {
  if (error instanceof RumoError) return error;
  const state = stateOf(error) ?? "";
  const text = messageOf(error) || String((error as { code?: unknown }).code ?? "no reason given");
  const reason = place.password ? text.replaceAll(place.password, "***") : text;
  if (state === "53100") return fullError(place.name);
  if (state === "23505")
    return new RumoError("conflict", "DUPLICATE_ROW", `A row with that key is already stored: ${reason}.`);
  if (state.startsWith("22") || state === "54000") {
    return new RumoError("invalid", "INVALID_VALUE", `PostgreSQL cannot store this: ${reason}.`);
  }
  if (state === "XX001" || state === "XX002") {
    return new RumoError(
      "invalid",
      "STORE_CORRUPT",
      `The database ${place.name} is corrupt. Restore it from a backup.`,
    );
  }
  return new RumoError("unavailable", "STORE_FAILED", `PostgreSQL at ${place.name} failed: ${reason}.`);
}
