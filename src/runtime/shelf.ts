const PAGE_BYTES = 2 ** 20;
const UNIT_BYTES = 16;
const UNITS_PER_PAGE = PAGE_BYTES / UNIT_BYTES;
const HEADER_BYTES = 4;

/** Where a text lies on a shelf. */
export type Slot = number;

/** Texts as UTF-8 outside the heap, where they take less room and cost the garbage collector nothing. */
export class Shelf {
  private readonly pages: Buffer[] = [];
  /** Freed slots, by their size in units. */
  private readonly vacant = new Map<number, Slot[]>();
  private next: Slot = 0;
  private unitsLeft = 0;

  /** The text must be well formed, as JSON is. */
  put(text: string): Slot {
    const bytes = Buffer.byteLength(text);
    const units = unitsFor(bytes);
    const slot = this.vacant.get(units)?.pop() ?? this.allocate(units);
    const page = this.pageOf(slot);
    page.write(text, page.writeUInt32LE(bytes, offsetOf(slot)));
    return slot;
  }

  get(slot: Slot): string {
    const page = this.pageOf(slot);
    const start = offsetOf(slot) + HEADER_BYTES;
    return page.toString("utf8", start, start + page.readUInt32LE(offsetOf(slot)));
  }

  free(slot: Slot): void {
    const units = unitsFor(this.pageOf(slot).readUInt32LE(offsetOf(slot)));
    const slots = this.vacant.get(units);
    if (slots === undefined) this.vacant.set(units, [slot]);
    else slots.push(slot);
  }

  private allocate(units: number): Slot {
    if (units > this.unitsLeft) {
      // A text that is longer than a page has one of its own.
      this.unitsLeft = Math.max(units, UNITS_PER_PAGE);
      this.next = this.pages.length * UNITS_PER_PAGE;
      this.pages.push(Buffer.allocUnsafeSlow(this.unitsLeft * UNIT_BYTES));
    }
    this.unitsLeft -= units;
    this.next += units;
    return this.next - units;
  }

  private pageOf(slot: Slot): Buffer {
    return this.pages[Math.floor(slot / UNITS_PER_PAGE)] as Buffer;
  }
}

function unitsFor(bytes: number): number {
  return Math.ceil((HEADER_BYTES + bytes) / UNIT_BYTES);
}

function offsetOf(slot: Slot): number {
  return (slot % UNITS_PER_PAGE) * UNIT_BYTES;
}
