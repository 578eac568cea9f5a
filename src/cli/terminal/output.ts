import { toJson } from "./json.js";
import { render, type Text } from "./text.js";

const DEFAULT_WIDTH = 110;
const NARROWEST = 40;

export function isTerminal(stream: { isTTY?: boolean }): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}

export function hasColour(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false";
  return isTerminal(stream);
}

function renderLines(lines: readonly Text[], stream: NodeJS.WriteStream): string {
  const colour = hasColour(stream);
  return lines.map((line) => `${render(line, colour).trimEnd()}\n`).join("");
}

/** Results go to standard output, as text or as one JSON document. All else goes to standard error. */
export class Output {
  readonly json: boolean;
  readonly #write = process.stdout.write.bind(process.stdout);
  #hasDocument = false;
  #failure: Error | undefined;

  constructor(json: boolean) {
    this.json = json;
    // A reader that goes away, as `head` does, must not stop a run half way.
    process.stdout.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") this.#failure ??= error;
    });
    process.stderr.on("error", () => {});
    if (json) this.reserve();
  }

  get width(): number {
    return Math.max(NARROWEST, Math.min(process.stdout.columns || DEFAULT_WIDTH, 140));
  }

  get canPrompt(): boolean {
    return !this.json && process.stdin.isTTY === true && process.stdout.isTTY === true;
  }

  /** From now on, what a handler or a catalog module prints goes to standard error. */
  reserve(): void {
    process.stdout.write = process.stderr.write.bind(process.stderr);
  }

  /** The command's answer. The view is called only when a person reads. */
  result(document: unknown, view: () => readonly Text[]): void {
    if (this.json) this.document(document);
    else this.print(view());
  }

  document(document: unknown): void {
    if (this.#hasDocument) return;
    const text = toJson(document, 2);
    this.#hasDocument = true;
    this.#write(`${text}\n`);
  }

  /** Prints nothing under `--json`. */
  print(lines: readonly Text[]): void {
    if (!this.json) this.#write(renderLines(lines, process.stdout));
  }

  note(lines: readonly Text[]): void {
    process.stderr.write(renderLines(lines, process.stderr));
  }

  /** Waits until a slow reader has taken everything. Returns the error if the result could not be written. */
  async flush(): Promise<Error | undefined> {
    await new Promise((resolve) => this.#write("", resolve));
    await new Promise((resolve) => process.stderr.write("", resolve));
    await new Promise(setImmediate);
    return this.#failure;
  }
}
