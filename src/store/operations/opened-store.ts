import type { Lapses } from "../lapses.js";
import type { Owner } from "../owner.js";

/** What one open store brings to its operations. */
export interface OpenedStore {
  owner: Owner;
  lapses: Lapses;
  /** Documents known to be committed, each as its digest and its tenant. */
  storedDocuments: Set<string>;
  /** Tells this process's waiters that a lock or units came free. */
  announceFreed(): void;
}
