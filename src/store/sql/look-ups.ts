import type { Query, Reading } from "./work.js";

export interface Asked {
  query: Reading;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/**
 * Gathers the small reads that are asked at one moment, and asks each distinct one once. All are sent after the last
 * was asked, so each sees every commit from before it was asked. Callers share rows, and must not change them.
 */
export class LookUps {
  private waiting: Asked[] = [];
  private readonly answers = new Map<string, Map<string, Promise<unknown>>>();

  /** `answerAll` settles each. If it rejects, so do those that it has not settled. */
  constructor(private readonly answerAll: (asked: readonly Asked[]) => Promise<void>) {}

  readonly ask = (query: Query): Promise<unknown> => {
    if (query.kind !== "all" && query.kind !== "first") throw new TypeError("A look-up only reads.");
    if (this.waiting.length === 0) process.nextTick(() => this.send());
    const alike = this.answers.get(query.sql) ?? new Map<string, Promise<unknown>>();
    const key = query.kind + JSON.stringify(query.parameters);
    const answer = alike.get(key) ?? new Promise((resolve, reject) => this.waiting.push({ query, resolve, reject }));
    this.answers.set(query.sql, alike.set(key, answer));
    return answer;
  };

  private send(): void {
    const asked = this.waiting;
    this.waiting = [];
    this.answers.clear();
    this.answerAll(asked).catch((error: unknown) => {
      for (const { reject } of asked) reject(error);
    });
  }
}
