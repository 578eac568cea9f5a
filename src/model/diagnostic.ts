/** One problem, in the shape that the CLI, the library, HTTP, MCP and the console all share. */
export interface Diagnostic {
  code: string;
  message: string;
  severity?: "error" | "warning";
  file?: string;
  line?: number;
  column?: number;
  /** Where it is in the document, such as `capabilities[2].effect`. */
  path?: string;
  hint?: string;
}

/**
 * What kind of "no" an error is. Views map it to an exit status or an HTTP status.
 *
 * | Kind | Exit | HTTP |
 * |---|---|---|
 * | `invalid` | 2 | 400 |
 * | `noPlan` | 3 | 422 |
 * | `notFound` | 1 | 404 |
 * | `forbidden` | 1 | 403 |
 * | `conflict` | 1 | 409 |
 * | `unavailable` | 1 | 503 |
 */
export type ErrorKind = "invalid" | "noPlan" | "notFound" | "forbidden" | "conflict" | "unavailable";

/** Every error that Rumo raises on purpose. */
export class RumoError extends Error {
  override readonly name: string = "RumoError";
  readonly kind: ErrorKind;
  readonly code: string;
  readonly diagnostics: readonly Diagnostic[];

  constructor(kind: ErrorKind, code: string, message: string, diagnostics?: readonly Diagnostic[]) {
    super(message);
    this.kind = kind;
    this.code = code;
    this.diagnostics = diagnostics ?? [{ code, message }];
  }

  toJSON(): { code: string; message: string; diagnostics: readonly Diagnostic[] } {
    return { code: this.code, message: this.message, diagnostics: this.diagnostics };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
