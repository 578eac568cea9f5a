import type { Clock } from "../sql/driver.js";
import type { Connection } from "./connection.js";

const CLOCK = "SELECT (EXTRACT(EPOCH FROM clock_timestamp()) * 1000)::float8 AS now";
/** Well within the grace that an owner gets in case a clock has jumped. */
const READING_LASTS_MS = 200;

/** The server's time, carried forward from a recent reading, so that a transaction need not wait to be told it. */
export class ServerClock {
  private reading = { now: 0, takenAt: Number.NEGATIVE_INFINITY };

  get isKnown(): boolean {
    return performance.now() - this.reading.takenAt < READING_LASTS_MS;
  }

  async read(connection: Connection): Promise<void> {
    const { rows } = await connection.send({ text: CLOCK });
    this.reading = { now: rows[0].now, takenAt: performance.now() };
  }

  /** The reading took time to come back, and `Date.now` rounds down: both err on the early side. */
  estimate(): Clock {
    const now = this.reading.now + performance.now() - this.reading.takenAt;
    return { now, skew: now - Date.now() - 1 };
  }
}
