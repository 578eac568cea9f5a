import { createRequire } from "node:module";
import type { Tracer } from "@opentelemetry/api";

type Api = typeof import("@opentelemetry/api");

/** Where every copy of the API's first version keeps what a program has registered. */
const REGISTERED = Symbol.for("opentelemetry.js.api.1");

let api: Api | undefined;

/** Loaded on first use: it is slow to load, and most programs trace nothing. */
export function openTelemetry(): Api {
  api ??= createRequire(import.meta.url)("@opentelemetry/api") as Api;
  return api;
}

/** A program may register its provider at any time. */
export function registeredTracer(): Tracer | undefined {
  return REGISTERED in globalThis ? openTelemetry().trace.getTracer("rumo") : undefined;
}
