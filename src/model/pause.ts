/** A stop on new writes in one tenant. With neither `capability` nor `requester`, it stops them all. */
export interface Pause {
  id: string;
  reason: string;
  /** A glob of the capabilities and tools that it stops. */
  capability?: string;
  /** The user whose writes it stops. */
  requester?: string;
  /** Who set it, and when, in ISO 8601. */
  by: string;
  at: string;
}
