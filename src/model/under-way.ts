/**
 * A map for work that comes and goes. V8 links each outgrown table of a `Map` to the next, so one that has reached the
 * old generation keeps every later entry alive until a full collection. Here those tables hold only empty cells.
 */
export class UnderWay<Value> {
  readonly #cells = new Map<string, { value: Value | undefined }>();

  get size(): number {
    return this.#cells.size;
  }

  get(key: string): Value | undefined {
    return this.#cells.get(key)?.value;
  }

  set(key: string, value: Value): void {
    this.delete(key);
    this.#cells.set(key, { value });
  }

  delete(key: string): void {
    const cell = this.#cells.get(key);
    if (cell === undefined) return;
    cell.value = undefined;
    this.#cells.delete(key);
  }

  values(): Value[] {
    return [...this.#cells.values()].map(({ value }) => value as Value);
  }
}
