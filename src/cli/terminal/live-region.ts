import { hasColour } from "./output.js";
import { render, type Text } from "./text.js";

const FRAME_MS = 80;
const WRAP_OFF = "\x1b[?7l";
const WRAP_ON = "\x1b[?7h";
const CLEAR_BELOW = "\x1b[J";

/** Redraws a few lines at the foot of the terminal, until the function that it returns is called. */
export function showLive(draw: (frame: number) => readonly Text[]): () => void {
  const terminal = process.stderr;
  const write = terminal.write.bind(terminal);
  let height = 0;
  let frame = 0;

  function replaceWith(lines: readonly Text[]): void {
    if (height === 0 && lines.length === 0) return;
    const erase = height === 0 ? "" : `\r\x1b[${height}A${CLEAR_BELOW}`;
    const body = lines.map((line) => `${render(line, hasColour(terminal))}\n`).join("");
    // A line that wrapped would be one more than the next frame erases.
    write(`${erase}${WRAP_OFF}${body}${WRAP_ON}`);
    height = lines.length;
  }

  /** What a handler prints goes above the region, and stays. */
  function makeWayFor(stream: NodeJS.WriteStream): () => void {
    const original = stream.write;
    stream.write = (...args: unknown[]): boolean => {
      replaceWith([]);
      return Reflect.apply(original, stream, args);
    };
    return () => {
      stream.write = original;
    };
  }

  const restorers = [makeWayFor(process.stdout), makeWayFor(process.stderr)];
  const timer = setInterval(() => replaceWith(draw(frame++).slice(0, (terminal.rows || 24) - 1)), FRAME_MS).unref();
  return () => {
    clearInterval(timer);
    replaceWith([]);
    for (const restore of restorers) restore();
  };
}
