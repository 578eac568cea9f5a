import { SpanStatusCode, trace } from "@opentelemetry/api";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { SILENCE_MS, traceRuns } from "../../src/audit/tracing.js";
import type { RunEvent } from "../../src/model/events.js";
import {
  approved,
  created,
  DONE,
  event,
  failed,
  planStarted,
  read,
  replanned,
  requested,
  sent,
  soundRun,
  T0,
  value,
} from "./journals.js";

const RUN = { tenant: "acme", runId: "r1" };

function traced(events: RunEvent[]): { exporter: InMemorySpanExporter; close(): void } {
  const exporter = new InMemorySpanExporter();
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  const listener = traceRuns(provider.getTracer("test"));
  for (const each of events) listener(each, RUN);
  return { exporter, close: listener.close };
}

function outline(exporter: InMemorySpanExporter): string[] {
  return exporter
    .getFinishedSpans()
    .map(({ name, attributes }) => `${name} ${attributes["rumo.outcome"] ?? attributes["rumo.status"] ?? ""}`.trim());
}

describe("tracing", () => {
  beforeEach(() => void vi.useFakeTimers({ now: T0, toFake: ["Date", "setInterval", "clearInterval"] }));
  afterEach(() => void vi.useRealTimers());

  it("uses a provider that the program registers later", () => {
    const listener = traceRuns();
    for (const each of soundRun()) listener(each, RUN);
    const exporter = new InMemorySpanExporter();
    trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
    onTestFinished(() => trace.disable());
    for (const each of soundRun()) listener(each, RUN);
    expect(outline(exporter).filter((span) => span.startsWith("rumo.run"))).toEqual(["rumo.run COMPLETED"]);
  });

  it("gives each turn of a run its spans, with no values", () => {
    const parked = [
      created(),
      planStarted(),
      ...read("s1", "get"),
      requested(),
      event("RUN_WAITING", { status: "AWAITING_CONFIRMATION" }),
    ];
    const resumed = [
      event("RUN_RESUMED", {}),
      approved(),
      sent(),
      { ...failed("refused"), at: T0 + 250 },
      replanned(),
      DONE,
    ];
    const { exporter } = traced([...parked, ...resumed]);
    expect(outline(exporter)).toEqual([
      "rumo.intent",
      "rumo.planning",
      "rumo.step get completed",
      "rumo.confirmation unfinished",
      "rumo.run AWAITING_CONFIRMATION",
      "rumo.confirmation approved",
      "rumo.step release failed",
      "rumo.replan",
      "rumo.run COMPLETED",
    ]);
    const spans = exporter.getFinishedSpans();
    expect(spans[6]).toMatchObject({
      status: { code: SpanStatusCode.ERROR },
      duration: [0, 250_000_000],
      parentSpanContext: { spanId: spans[8]?.spanContext().spanId },
    });
    const text = JSON.stringify(spans.map(({ attributes, events, status }) => [attributes, events, status]));
    for (const secret of ["WP-1", value("WP-1"), value("down"), '"ana"', '"bo"']) expect(text).not.toContain(secret);
  });

  it("lets go of a run that falls silent, resumes or is closed", () => {
    const { exporter } = traced([created(), sent()]);
    vi.advanceTimersByTime(SILENCE_MS + 60_000);
    expect(outline(exporter)).toEqual(["rumo.intent", "rumo.step release unfinished", "rumo.run RUNNING"]);
    expect(vi.getTimerCount()).toBe(0);

    const again = traced([event("RUN_RESUMED", {}), event("RUN_RESUMED", {})]);
    again.close();
    expect(outline(again.exporter)).toEqual(["rumo.run RUNNING", "rumo.run RUNNING"]);
    expect(vi.getTimerCount()).toBe(0);
  });

  it("keeps nothing when no provider is registered", () => {
    const listener = traceRuns();
    for (const each of soundRun().slice(0, 3)) listener(each, RUN);
    expect(vi.getTimerCount()).toBe(0);
  });
});
