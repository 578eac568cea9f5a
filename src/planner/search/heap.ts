/** A binary min-heap. Equal keys leave in order of `index`, so that ties break the same way every time. */
export class Heap<Item extends { readonly index: number }> {
  private readonly items: Item[] = [];
  private readonly keys: number[] = [];

  push(item: Item, key: number): void {
    let slot = this.items.length;
    while (slot > 0) {
      const parent = (slot - 1) >> 1;
      if (this.precedes(parent, item, key)) break;
      this.move(parent, slot);
      slot = parent;
    }
    this.items[slot] = item;
    this.keys[slot] = key;
  }

  pop(): Item | undefined {
    const first = this.items[0];
    const item = this.items.pop();
    const key = this.keys.pop();
    const size = this.items.length;
    if (item === undefined || key === undefined || size === 0) return first;
    let slot = 0;
    for (let child = 1; child < size; child = 2 * slot + 1) {
      if (child + 1 < size && this.precedes(child + 1, this.items[child] as Item, this.keys[child] as number)) child++;
      if (!this.precedes(child, item, key)) break;
      this.move(child, slot);
      slot = child;
    }
    this.items[slot] = item;
    this.keys[slot] = key;
    return first;
  }

  private precedes(slot: number, item: Item, key: number): boolean {
    const own = this.keys[slot] as number;
    return own < key || (own === key && (this.items[slot] as Item).index < item.index);
  }

  private move(from: number, to: number): void {
    this.items[to] = this.items[from] as Item;
    this.keys[to] = this.keys[from] as number;
  }
}
