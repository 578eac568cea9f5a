import { Option } from "commander";
import type { TemporalOptions } from "../../engines/temporal/options.js";
import { nonEmpty, usageError } from "./values.js";

export interface TemporalFlags {
  temporal?: string;
  temporalNamespace?: string;
  temporalTaskQueue?: string;
  temporalTls?: boolean;
}

export const TEMPORAL_OPTIONS: readonly Option[] = [
  new Option("--temporal <host:port>", "the Temporal that hands runs to workers").argParser(nonEmpty),
  new Option("--temporal-namespace <name>", 'its namespace (default: "default")').argParser(nonEmpty),
  new Option("--temporal-task-queue <name>", 'one for each database (default: "rumo")').argParser(nonEmpty),
  new Option("--temporal-tls", "reach it over TLS, as TEMPORAL_API_KEY also does"),
];

export function temporalOf(flags: TemporalFlags): TemporalOptions | undefined {
  const { temporal: address, temporalNamespace: namespace, temporalTaskQueue: taskQueue, temporalTls: tls } = flags;
  const apiKey = process.env.TEMPORAL_API_KEY || undefined;
  if (address !== undefined) return { address, namespace, taskQueue, tls, apiKey };
  if ([namespace, taskQueue, tls].every((flag) => flag === undefined)) return undefined;
  throw usageError("Temporal's other flags need --temporal HOST:PORT.");
}
