import type { Root } from "../../handlers/mcp/link-request.js";

/** The folders that a client lets its servers work in. A server may ask before the client has said. */
export class Roots {
  /** Absent until the client has said. */
  current: readonly Root[] | undefined;
  readonly #listeners = new Set<() => void>();
  readonly #known = new Promise<void>((resolve) => this.#listeners.add(resolve));

  async get(): Promise<readonly Root[]> {
    await this.#known;
    return this.current ?? [];
  }

  set(roots: readonly Root[]): void {
    if (JSON.stringify(roots) === JSON.stringify(this.current)) return;
    this.current = roots;
    for (const listener of this.#listeners) listener();
  }

  onChange(listener: () => void): void {
    this.#listeners.add(listener);
  }
}
