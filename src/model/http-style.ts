/** OpenAPI's styles, with `tabDelimited` from Swagger 2.0, `json` for a value as JSON text, and `file` for an upload. */
export const HTTP_STYLES = [
  "simple",
  "label",
  "matrix",
  "form",
  "spaceDelimited",
  "pipeDelimited",
  "tabDelimited",
  "deepObject",
  "json",
  "file",
] as const;

/** How one value is written into a request. */
export interface HttpStyle {
  style: (typeof HTTP_STYLES)[number];
  explode?: boolean;
  allowReserved?: boolean;
  /** The name that `matrix` writes. */
  name?: string;
}

export type StyleMap = Readonly<Record<string, HttpStyle>>;

/** Under `path` the keys are facts. Elsewhere they are the names of fields. */
export type HttpStyles = Partial<Record<"path" | "query" | "headers" | "cookies" | "body", StyleMap>>;

export const HTTP_METHODS = [
  "GET",
  "HEAD",
  "POST",
  "PUT",
  "PATCH",
  "DELETE",
  "OPTIONS",
  "TRACE",
  "QUERY",
  "COPY",
  "MOVE",
  "LINK",
  "UNLINK",
  "LOCK",
  "UNLOCK",
  "PURGE",
  "SEARCH",
  "REPORT",
  "PROPFIND",
  "PROPPATCH",
  "MKCOL",
] as const;
