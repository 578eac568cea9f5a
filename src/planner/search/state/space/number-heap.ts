import { withRoom } from "./packed-lists.js";

/** A binary heap of integers: least key first, then least tie. */
export class NumberHeap {
  size = 0;
  private keys = new Float64Array(8);
  private ties = new Float64Array(8);
  private items = new Int32Array(8);

  /** The key of the item that `pop` would return. */
  get leastKey(): number {
    return this.keys[0] as number;
  }

  push(item: number, key: number, tie: number): void {
    if (this.size === this.items.length) this.grow();
    const { keys, ties, items } = this;
    let at = this.size++;
    while (at > 0) {
      const parent = (at - 1) >> 1;
      const parentKey = keys[parent] as number;
      if (parentKey < key || (parentKey === key && (ties[parent] as number) < tie)) break;
      keys[at] = parentKey;
      ties[at] = ties[parent] as number;
      items[at] = items[parent] as number;
      at = parent;
    }
    keys[at] = key;
    ties[at] = tie;
    items[at] = item;
  }

  pop(): number {
    const { keys, ties, items } = this;
    const least = items[0] as number;
    const last = --this.size;
    let at = 0;
    for (let child = 1; child < last; child = 2 * at + 1) {
      if (child + 1 < last && this.precedes(child + 1, child)) child++;
      if (!this.precedes(child, last)) break;
      keys[at] = keys[child] as number;
      ties[at] = ties[child] as number;
      items[at] = items[child] as number;
      at = child;
    }
    keys[at] = keys[last] as number;
    ties[at] = ties[last] as number;
    items[at] = items[last] as number;
    return least;
  }

  private precedes(a: number, b: number): boolean {
    const keyA = this.keys[a] as number;
    const keyB = this.keys[b] as number;
    return keyA < keyB || (keyA === keyB && (this.ties[a] as number) < (this.ties[b] as number));
  }

  private grow(): void {
    this.keys = withRoom(this.keys, this.size + 1);
    this.ties = withRoom(this.ties, this.size + 1);
    this.items = withRoom(this.items, this.size + 1);
  }
}
