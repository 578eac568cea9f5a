import type { Lapses } from "../lapses.js";
import type { Owner } from "../owner.js";
import type { StoredDocuments } from "../stored-documents.js";

/** What one open store brings to its operations. */
export interface OpenedStore {
  owner: Owner;
  lapses: Lapses;
  storedDocuments: StoredDocuments;
  /** Tells this process's waiters that a lock or units came free. */
  announceFreed(): void;
}
