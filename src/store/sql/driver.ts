import type { Query, Work } from "./work.js";

export interface Clock {
  /** By the database's clock, which times leases and writes. */
  now: number;
  /** Added to a time by this process's clock, it gives one no later than that by the database's. */
  skew: number;
}

export interface Transaction extends Clock {
  afterCommit(action: () => void): void;
  /** True the first time that any of its jobs gives this name, for what one may do for all. */
  isFirst(name: string): boolean;
}

/** `actions` gets those that are to follow the commit. */
export function newTransaction({ now, skew }: Clock, actions: (() => void)[]): Transaction {
  const done = new Set<string>();
  return {
    now,
    skew,
    afterCommit: (action) => void actions.push(action),
    isFirst: (name) => done.size < done.add(name).size,
  };
}

export interface Job<Result = unknown> {
  work(transaction: Transaction): Work<Result>;
  /** Whether it must survive a power cut. */
  durable: boolean;
  /** Jobs of one scope never overlap, across processes. On SQLite no two jobs do. */
  scope?: string;
  /** It never overlaps a job of this `scope`, but may overlap others that share it. */
  sharedScope?: string;
  /** The run and resources that it concerns. Jobs of one batch that share none may take turns, query by query. */
  touches?: readonly string[];
}

export type Ask = (query: Query) => Promise<unknown>;

/** What differs between the databases. Everything rejects with a `RumoError`. */
export interface Driver {
  readonly dialect: "sqlite" | "postgres";
  /** Sees one moment of the database. */
  read<Result>(work: (clock: Clock) => Work<Result>): Promise<Result>;
  /** For a few rows that many callers want. Each query sees a moment of its own, and its rows may be shared. */
  lookUp<Result>(work: Work<Result>): Promise<Result>;
  now(): Promise<Clock>;
  /** Jobs run in the order given, and those that wait together share a commit. */
  write<Result>(job: Job<Result>): Promise<Result>;
  /** One read-only query, which sees nothing uncommitted. */
  select(query: Query): Promise<unknown>;
  /** A transaction of its own, for a caller that awaits between its queries. */
  transaction<Result>(body: (ask: Ask) => Promise<Result>, scope?: string): Promise<Result>;
  /** Removes what remains of deleted values from the database's files, as far as it can. */
  scrub(): Promise<void>;
  close(): Promise<void>;
}
