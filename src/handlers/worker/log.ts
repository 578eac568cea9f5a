import { closeSync, constants, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";

export const MOST_LOG_BYTES = 1024 * 1024;
const CUT = "\n[The log is cut here: it reached its limit.]\n";

/** A worker's output, up to a limit. What comes after is counted, and dropped. */
export class BoundedLog {
  bytes = 0;
  readonly #file: number;

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true });
    // An earlier worker may have left a link in the log's place.
    this.#file = openSync(
      path,
      constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | constants.O_NOFOLLOW,
      0o600,
    );
  }

  write(chunk: Buffer): void {
    const room = MOST_LOG_BYTES - this.bytes;
    this.bytes += chunk.length;
    if (room < 0) return;
    writeSync(this.#file, chunk.subarray(0, room));
    if (chunk.length > room) writeSync(this.#file, CUT);
  }

  close(): void {
    closeSync(this.#file);
  }
}
