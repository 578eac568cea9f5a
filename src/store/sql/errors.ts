import { RumoError } from "../../model/diagnostic.js";

export function closedError(): RumoError {
  return new RumoError("unavailable", "STORE_CLOSED", "The database has been closed.");
}

export function notFoundError(place: string): RumoError {
  return new RumoError("notFound", "STORE_NOT_FOUND", `There is no Rumo database at ${place}.`);
}

export function fullError(place: string): RumoError {
  return new RumoError(
    "unavailable",
    "STORE_FULL",
    `The disk that holds ${place} is full. Free some space and try again.`,
  );
}

export function endedTransactionError(): RumoError {
  return new RumoError("unavailable", "STORE_FAILED", "The transaction has ended.");
}
