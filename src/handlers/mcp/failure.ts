import { ProtocolError, SdkHttpError } from "@modelcontextprotocol/client";
import { isRecord } from "../../model/facts.js";
import type { Failure } from "../../model/failure.js";
import { networkClassOf, statusFailure } from "../classify.js";
import type { Connection } from "./connection.js";
import { isCutReply } from "./cut-replies.js";
import { rejectsArguments } from "./tool-errors.js";

/** Whether the server itself answered with this error, and so is alive. */
export function isServersAnswer(error: unknown): error is ProtocolError {
  return error instanceof ProtocolError && !isCutReply(error);
}

/** What a request's error says of how far it got. Its message is not yet scrubbed. */
export function failureOf(error: unknown, connection: Connection, server = "MCP server"): Failure {
  const message = `${server}: ${connection.describe(error)}`;
  if (error instanceof SdkHttpError) return statusFailure(error.status, `HTTP ${error.status} from the ${message}`);
  if (rejectsArguments(error)) return { class: "VALIDATION_ERROR", message, delivery: "refused", transient: false };
  if (isServersAnswer(error)) return { class: "SYSTEM_ERROR", message, delivery: "errored", transient: false };
  const neverStarted = isRecord(error) && String(error.syscall).startsWith("spawn");
  const isLost = isCutReply(error) || (connection.closed && !neverStarted);
  const networkClass = networkClassOf(error) ?? (isLost ? "NETWORK" : undefined);
  return { class: networkClass ?? "SYSTEM_ERROR", message, delivery: "unknown", transient: networkClass !== undefined };
}
