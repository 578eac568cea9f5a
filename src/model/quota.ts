/** What one tenant may take of a service. What is absent is not limited. */
export interface Quota {
  requestsPerSecond?: number;
  /** Requests that may come at once, after a quiet spell. */
  burst?: number;
  maxActiveRuns?: number;
  maxQueuedRuns?: number;
  /** Its weight against other tenants, when runs have to queue. */
  share?: number;
  /** The period of the three budgets below. Periods count from the epoch, so a day starts at midnight UTC. */
  periodMs?: number;
  runs?: number;
  cost?: number;
  tokens?: number;
}
