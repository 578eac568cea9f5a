import { type DestinationStream, type Logger, pino } from "pino";
import { RumoError } from "../../model/diagnostic.js";

export type Log = Logger;
export type LogLevel = "debug" | "info" | "warn" | "error" | "silent";

/** Past this, a reader that has stalled loses lines, and the service keeps its memory. */
const MOST_UNREAD_BYTES = 8 * 1024 * 1024;

/** JSON lines. They hold ids and codes: never a credential, a body, a query or a fact's value. */
export function createLog(level: LogLevel, destination: DestinationStream = standardError()): Log {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base: undefined, formatters, timestamp: pino.stdTimeFunctions.isoTime }, destination);
}

/** An error's text may quote a value, so it is left out, unless it is Rumo's own about its store. */
export function describeError(error: unknown): Record<string, unknown> {
  if (error instanceof RumoError) {
    return { code: error.code, message: error.kind === "unavailable" ? error.message : undefined };
  }
  if (!(error instanceof Error)) return { name: typeof error };
  const frames = error.stack?.split("\n").slice(error.message.split("\n").length);
  return { name: error.name, code: "code" in error ? error.code : undefined, at: frames?.map((line) => line.trim()) };
}

/** One write for all the lines of a turn of the event loop. */
function standardError(): DestinationStream {
  let lines = "";
  const flush = (): void => {
    if (process.stderr.writableLength < MOST_UNREAD_BYTES) process.stderr.write(lines);
    lines = "";
  };
  return {
    write(line) {
      if (lines === "") setImmediate(flush);
      lines += line;
    },
  };
}
