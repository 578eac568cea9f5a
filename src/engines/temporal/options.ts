import { RumoError } from "../../model/diagnostic.js";

export interface TemporalOptions {
  /** `host:port` of Temporal's frontend. */
  address: string;
  /** Default: `default`. */
  namespace?: string | undefined;
  /** One for each store. Default: `rumo`. */
  taskQueue?: string | undefined;
  /** Default: only with an API key. */
  tls?: boolean | undefined;
  apiKey?: string | undefined;
}

export type TemporalSettings = TemporalOptions & { namespace: string; taskQueue: string; tls: boolean };

const ADDRESS = /^(?:[\w.-]+|\[[\da-f:.]+\]):(\d{1,5})$/i;

export function settingsOf(given: string | TemporalOptions, db: string): TemporalSettings {
  const options = typeof given === "string" ? { address: given } : given;
  const { address, namespace = "default", taskQueue = "rumo", apiKey, tls = apiKey !== undefined } = options;
  const port = Number(ADDRESS.exec(address)?.[1]);
  if (!(port >= 1 && port <= 65_535)) throw invalid("Temporal's address must be HOST:PORT, such as localhost:7233.");
  if (namespace === "" || taskQueue === "") throw invalid("Temporal's namespace and task queue cannot be empty.");
  if (db === ":memory:") throw invalid("Workers cannot reach a store in memory. Name a postgres:// database.");
  return { address, namespace, taskQueue, tls, apiKey };
}

function invalid(message: string): RumoError {
  return new RumoError("invalid", "INVALID_OPTION", message);
}
