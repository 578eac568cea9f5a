export type Key = string | number;

export interface Position {
  line: number;
  column?: number;
}

/** One catalog file, or an object given in code. */
export interface Document {
  file?: string;
  /** What its paths are relative to. */
  folder: string;
  data: unknown;
  /** Where a key is, or else its nearest parent. Positions are worked out on first use. */
  locate(path: readonly Key[]): Position | undefined;
  /** The line on which the text of the string at `path` starts, if the file keeps that text line for line. */
  textLine?(path: readonly Key[]): number | undefined;
}

/** Where something was declared. */
export interface Place {
  document: Document;
  path: readonly Key[];
  /** How a message names it: `Capability "permit.get"`. */
  subject?: string;
  /** The place of each key that a `patch` or a `merge` may have declared elsewhere. */
  patched?: ReadonlyMap<Key, Place>;
}

export function at(place: Place, ...keys: readonly Key[]): Place {
  const [first] = keys;
  if (first === undefined) return place;
  const moved = place.patched?.get(first);
  if (moved !== undefined) return at({ ...moved, subject: place.subject }, ...keys.slice(1));
  return { document: place.document, path: [...place.path, ...keys], subject: place.subject };
}

export function formatPath(path: readonly Key[]): string {
  const parts = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`));
  return parts.join("").replace(/^\./, "");
}

/** For a hint that points at a second place. */
export function describePlace({ document, path }: Place): string {
  const line = document.locate(path)?.line;
  if (document.file === undefined) return formatPath(path);
  return line === undefined ? `${document.file} (${formatPath(path)})` : `${document.file}:${line}`;
}
