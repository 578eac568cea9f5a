import type { Tracer } from "@opentelemetry/api";
import type { RunEvent } from "../model/events.js";
import { registeredTracer } from "./open-telemetry.js";
import { RunSpans } from "./run-spans.js";

/** No event says that a run went to sleep or to another process, so one silent for this long is let go. */
export const SILENCE_MS = 1_800_000;
const SWEEP_MS = 60_000;

export interface RunTracer {
  (event: RunEvent, run: { tenant: string; runId: string }): void;
  /** Ends the spans that are still open. */
  close(): void;
}

/** A listener for `subscribe` that turns events into spans. With no provider registered it keeps nothing. */
export function traceRuns(tracer?: Tracer): RunTracer {
  const turns = new Map<string, RunSpans>();
  let sweeper: NodeJS.Timeout | undefined;

  const letGo = (silentSince: number): void => {
    for (const [key, spans] of turns) {
      if (spans.lastAt > silentSince) continue;
      spans.end("RUNNING");
      turns.delete(key);
    }
    if (turns.size > 0) return;
    clearInterval(sweeper);
    sweeper = undefined;
  };

  const begin = (key: string, at: number, tenant: string, runId: string): void => {
    turns.get(key)?.end("RUNNING");
    turns.delete(key);
    const source = tracer ?? registeredTracer();
    if (source === undefined) return;
    const root = source.startSpan("rumo.run", {
      startTime: at,
      attributes: { "rumo.tenant": tenant, "rumo.run.id": runId },
    });
    if (!root.isRecording()) return;
    turns.set(key, new RunSpans(source, root));
    sweeper ??= setInterval(() => letGo(Date.now() - SILENCE_MS), SWEEP_MS).unref();
  };

  const listener = (event: RunEvent, { tenant, runId }: { tenant: string; runId: string }): void => {
    const begins = event.type === "RUN_CREATED" || event.type === "RUN_RESUMED";
    if (!begins && turns.size === 0) return;
    const key = `${runId} ${tenant}`;
    if (begins) begin(key, event.at, tenant, runId);
    if (turns.get(key)?.follow(event)) turns.delete(key);
  };
  return Object.assign(listener, { close: () => letGo(Number.POSITIVE_INFINITY) });
}
