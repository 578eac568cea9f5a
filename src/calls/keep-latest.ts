const MOST_KEPT = 10_000;

/** Sets a key of a map that forgets what was set longest ago. */
export function keepLatest<Value>(map: Map<string, Value>, key: string, value: Value): void {
  map.delete(key);
  map.set(key, value);
  const [oldest = ""] = map.keys();
  if (map.size > MOST_KEPT) map.delete(oldest);
}
