import { msUntil, retryAfterMs } from "./headers.js";

type Headers = Readonly<Record<string, string>>;

/** Google's reasons, and GitHub's words. A spent daily quota is not among them: no pause of an hour would end it. */
const SAYS_RATE_LIMITED =
  /"(?:(?:user)?RateLimitExceeded|RATE_LIMIT_EXCEEDED)"|secondary rate limit|API rate limit exceeded/i;
/** GitHub asks for a minute where it names no time. */
const SECONDARY_LIMIT_MS = 60_000;
/** A reset of this many seconds or more is a moment and not a pause; and of a thousand times as many, in milliseconds. */
const EPOCH_SECONDS = 1e9;

/** Whether a 403 means "not now", and not "never". */
export function isRateLimit(headers: Headers, body: string): boolean {
  return retryAfterMs(headers) !== undefined || spentLimits(headers).length > 0 || SAYS_RATE_LIMITED.test(body);
}

/** How long a rate limit's reply asks to be left alone, if it says. */
export function rateLimitPauseMs(headers: Headers, body: string): number | undefined {
  const resets = spentLimits(headers).flatMap((reset) => untilReset(reset, headers) ?? []);
  if (resets.length > 0) return Math.max(...resets);
  return /secondary rate limit/i.test(body) ? SECONDARY_LIMIT_MS : undefined;
}

/** When each limit that has nothing left is reset, as written. */
function spentLimits(headers: Headers): string[] {
  const paired = ["x-ratelimit", "x-rate-limit", "ratelimit"]
    .filter((prefix) => headers[`${prefix}-remaining`]?.trim() === "0")
    .map((prefix) => headers[`${prefix}-reset`] ?? "");
  // The IETF's drafts have `"hourly";r=0;t=30, "daily";r=9;t=900`, and earlier `limit=10, remaining=0, reset=30`.
  const field = headers.ratelimit ?? "";
  const policies = field.includes("remaining=") ? [field] : field.split(",");
  const spent = policies.filter((policy) => /\b(?:r|remaining)=0\b/.test(policy));
  return [...paired, ...spent.map((policy) => /\b(?:t|reset)=(\d+)/.exec(policy)?.[1] ?? "")];
}

function untilReset(reset: string, headers: Headers): number | undefined {
  if (!/^\d+(\.\d+)?$/.test(reset)) return msUntil(Date.parse(reset), headers);
  const number = Number(reset);
  if (number < EPOCH_SECONDS) return Math.round(number * 1000);
  return msUntil(number < EPOCH_SECONDS * 1000 ? number * 1000 : number, headers);
}
