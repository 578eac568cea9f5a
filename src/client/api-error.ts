import type { Diagnostic } from "../model/diagnostic.js";
import type { PlanningResult } from "../model/planning.js";

interface ErrorBody {
  error?: { code?: string; message?: string; diagnostics?: readonly Diagnostic[] };
  planning?: PlanningResult;
}

/** The service's refusal. A failure of the network is `fetch`'s own error. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly status: number;
  readonly code: string;
  readonly diagnostics: readonly Diagnostic[];
  /** From `Retry-After`. */
  readonly retryAfterMs: number | undefined;
  /** When a run could not start for want of a plan. */
  readonly planning: PlanningResult | undefined;

  constructor(response: Response, { error, planning }: ErrorBody) {
    super(error?.message ?? `The service answered ${response.status}.`);
    this.status = response.status;
    this.code = error?.code ?? "HTTP_ERROR";
    this.diagnostics = error?.diagnostics ?? [];
    this.retryAfterMs = Number(response.headers.get("retry-after")) * 1000 || undefined;
    this.planning = planning;
  }

  /** For a request that cannot be sent as it was meant. */
  static invalidOption(message: string): ApiError {
    return new ApiError(new Response(null, { status: 400 }), { error: { code: "INVALID_OPTION", message } });
  }

  /** A proxy's refusal need not be JSON. */
  static async of(response: Response): Promise<ApiError> {
    const body = await response.json().catch(() => undefined);
    return new ApiError(response, body ?? {});
  }
}
