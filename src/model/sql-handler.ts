/** How many rows a statement may change or, in a read, return: exactly that many, or up to `max`. */
export type RowLimit = number | { max: number };

export interface SqlHandler {
  kind: "sql";
  service: string;
  /** One statement, which is never a template. */
  query: string;
  /** For `$1`, `$2` and so on. Strings at any depth are templates. */
  params: readonly unknown[];
  rows?: RowLimit;
  maxResponseBytes?: number;
}

export function isPostgresUrl(url: string): boolean {
  return /^postgres(ql)?:\/\//i.test(url);
}

const URL_PASSWORD = /(?<=^[^/]*\/\/[^:]*:).+(?=@)|(?<=[?&]password=)[^&]+/gs;

/** The URL with each password that is written out in it replaced. A template only names where its secret is. */
export function withoutPassword(url: string, replacement: string): string {
  if (!isPostgresUrl(url)) return url;
  return url.replace(URL_PASSWORD, (password) => (password.includes("${") ? password : replacement));
}
