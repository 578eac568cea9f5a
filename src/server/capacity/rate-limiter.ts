import type { Quota } from "../../model/quota.js";

/** A token bucket for each tenant. */
export class RateLimiter {
  private readonly buckets = new Map<string, { tokens: number; at: number }>();

  /** Takes one request's token and returns 0, or returns how many milliseconds it is until there is one. */
  take(tenant: string, { requestsPerSecond, burst }: Quota, now: number): number {
    if (requestsPerSecond === undefined) return 0;
    const capacity = burst ?? Math.max(1, requestsPerSecond);
    const bucket = this.buckets.get(tenant) ?? { tokens: capacity, at: now };
    this.buckets.set(tenant, bucket);
    bucket.tokens = Math.min(capacity, bucket.tokens + ((now - bucket.at) * requestsPerSecond) / 1000);
    bucket.at = now;
    if (bucket.tokens < 1) return ((1 - bucket.tokens) * 1000) / requestsPerSecond;
    bucket.tokens -= 1;
    return 0;
  }
}
