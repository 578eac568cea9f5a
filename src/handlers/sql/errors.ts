import type { Delivery, ErrorClass } from "../../model/failure.js";
import { stateOf } from "../../store/postgres/errors.js";
import { CallError } from "../call-error.js";
import { describeThrown, networkClassOf } from "../classify.js";

type Kind = readonly [errorClass: ErrorClass, transient: boolean];

/** By SQLSTATE, or else by its class, which is the first two characters. */
const KINDS: Readonly<Record<string, Kind>> = {
  "08": ["NETWORK", true], // connection
  "08P01": ["SYSTEM_ERROR", false], // protocol violation
  "21": ["VALIDATION_ERROR", false], // cardinality
  "22": ["VALIDATION_ERROR", false], // data
  "23": ["BUSINESS_RULE", false], // constraint
  "23502": ["VALIDATION_ERROR", false], // not null
  "23505": ["CONFLICT", false], // unique
  "23P01": ["CONFLICT", false], // exclusion
  "25006": ["AUTHORIZATION_ERROR", false], // read-only transaction
  "25P03": ["TIMEOUT", true], // idle in a transaction
  "25P04": ["TIMEOUT", true], // transaction_timeout
  "28": ["AUTHORIZATION_ERROR", false], // login
  "40": ["CONFLICT", true], // serialization, deadlock
  "42": ["VALIDATION_ERROR", false], // syntax, unknown name
  "42501": ["AUTHORIZATION_ERROR", false], // privilege
  "44": ["BUSINESS_RULE", false], // WITH CHECK OPTION
  "53": ["SYSTEM_ERROR", true], // resources
  "55P03": ["TIMEOUT", true], // lock not available
  "57": ["NETWORK", true], // shutting down, starting up
  "57014": ["TIMEOUT", true], // cancelled
  P0: ["BUSINESS_RULE", false], // RAISE
};

/** A COMMIT that fails with one of these may have taken effect all the same. */
const MAY_FOLLOW_COMMIT = /^(08|25P|40003|53|57|58|XX)/;
/** What `pg` gives no code, and the missing socket of a server that is down. */
const LOST = /^Connection terminated|^timeout expired|not queryable|^connect ENOENT/;

/** Before COMMIT is sent, no failure can leave anything applied. */
export function sqlFailure(error: unknown, stage: "statement" | "commit"): CallError {
  if (error instanceof CallError) return error;
  const state = stateOf(error);
  const text = describeThrown(error instanceof AggregateError ? error.errors[0] : error);
  if (state === undefined) {
    const network = networkClassOf(error) ?? (LOST.test(text) ? "NETWORK" : undefined);
    return new CallError({
      class: network ?? "SYSTEM_ERROR",
      message: `The connection to the database failed: ${text}`,
      delivery: stage === "commit" ? "unknown" : "unsent",
      transient: network !== undefined,
    });
  }
  const [errorClass, transient] = KINDS[state] ?? KINDS[state.slice(0, 2)] ?? ["SYSTEM_ERROR", false];
  const delivery: Delivery = stage === "commit" && MAY_FOLLOW_COMMIT.test(state) ? "unknown" : "refused";
  return new CallError({ class: errorClass, message: `The database answered ${state}: ${text}`, delivery, transient });
}

/** The statement ran, and Rumo rolls it back. */
export function refused(message: string, errorClass: ErrorClass = "VALIDATION_ERROR"): CallError {
  return new CallError({ class: errorClass, message, delivery: "refused", transient: false });
}
