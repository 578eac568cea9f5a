import type { Clock } from "../sql/driver.js";
import type { Work } from "../sql/work.js";
import type { Connection } from "./connection.js";

interface Read {
  work(clock: Clock): Work<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Runs `body` in a read-only transaction. It rejects with a `RumoError`. */
type InSnapshot = (body: (connection: Connection, clock: Clock) => Promise<void>) => Promise<void>;

/** More than this go to further connections, so that a burst still uses the whole pool. */
const MOST_IN_ONE = 64;

/**
 * Reads that are asked at one moment share a transaction and its round trips. Its snapshot is taken after the last
 * was asked, so each sees every commit from before it was asked. Each is answered as soon as it has ended.
 */
export class SharedReads {
  private readonly waiting: Read[] = [];

  constructor(private readonly inSnapshot: InSnapshot) {}

  ask<Result>(work: (clock: Clock) => Work<Result>): Promise<Result> {
    if (this.waiting.length === 0) process.nextTick(() => this.send());
    return new Promise((resolve, reject) => this.waiting.push({ work, resolve: resolve as Read["resolve"], reject }));
  }

  send(): void {
    while (this.waiting.length > 0) void this.answer(this.waiting.splice(0, MOST_IN_ONE));
  }

  private async answer(reads: readonly Read[]): Promise<void> {
    const open = new Set(reads);
    let isSeparable = false;
    try {
      await this.inSnapshot(async (connection, clock) => {
        const outcomes = await Promise.allSettled(
          [...open].map(async (read) => {
            const result = await connection.perform(read.work(clock));
            // Without its BEGIN, a read has not seen one moment.
            await connection.settled();
            read.resolve(result);
            open.delete(read);
          }),
        );
        const failed = outcomes.find((outcome) => outcome.status === "rejected");
        isSeparable = failed !== undefined && !connection.isLost;
        if (failed !== undefined) throw failed.reason;
      });
    } catch (error) {
      // One failed statement fails all that follow it, so each is asked again to learn whose the failure is.
      if (isSeparable && reads.length > 1) for (const read of open) void this.answer([read]);
      else for (const read of open) read.reject(error);
    }
  }
}
