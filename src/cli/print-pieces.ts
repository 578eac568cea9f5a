import type { Cli } from "./cli.js";

/** Writes a file's text to standard output. */
export async function printPieces(cli: Cli, pieces: AsyncIterable<string>): Promise<void> {
  for await (const piece of pieces) {
    // Waiting for each piece keeps a slow reader from filling the memory.
    const failure = await new Promise((resolve) => process.stdout.write(piece, resolve));
    if (failure) return;
    cli.throwIfClosing();
  }
}
