import type { Query, Reading } from "./work.js";

export interface Asked {
  query: Reading;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/**
 * Gathers the small reads that are asked at one moment, and asks those that are the same once. All are sent after the last
 * was asked, so each sees every commit from before it was asked. Callers share rows, and must not change them.
 */
export class LookUps {
  private waiting: Asked[] = [];
  /** The latest of each SQL and first parameter. */
  private latest = new Map<string, Map<unknown, { query: Reading; answer: Promise<unknown> }>>();

  /** `answerAll` settles each. If it rejects, so do those that it has not settled. */
  constructor(private readonly answerAll: (asked: readonly Asked[]) => Promise<void>) {}

  readonly ask = (query: Query): Promise<unknown> => {
    if (query.kind !== "all" && query.kind !== "first") throw new TypeError("A look-up only reads.");
    if (this.waiting.length === 0) process.nextTick(() => this.send());
    const alike = this.latest.get(query.sql) ?? new Map();
    const known = alike.get(query.parameters[0]);
    if (known !== undefined && asksTheSame(known.query, query)) return known.answer;
    const answer = new Promise((resolve, reject) => this.waiting.push({ query, resolve, reject }));
    this.latest.set(query.sql, alike.set(query.parameters[0], { query, answer }));
    return answer;
  };

  private send(): void {
    const asked = this.waiting;
    this.waiting = [];
    this.latest = new Map();
    this.answerAll(asked).catch((error: unknown) => {
      for (const { reject } of asked) reject(error);
    });
  }
}

function asksTheSame(one: Reading, other: Reading): boolean {
  return one.kind === other.kind && one.parameters.every((parameter, index) => parameter === other.parameters[index]);
}
