/** What one tenant's agents have recorded since the last write. */
export interface Recorded {
  /** As JSON, so that the caller may go on changing its own objects. */
  events: string[];
  overflowed: number;
  invalid: number;
}

const MOST_EVENTS = 10_000;
const MOST_CHARACTERS = 16_000_000;
/** A commit costs as much as a whole short run, so events wait this long for company, or until they are this many. */
const WRITE_AFTER_MS = 500;
const WRITE_AT_EVENTS = 1000;
const RETRY_AFTER_MS = 5000;

/** Holds events between `record` and the store, so that recording waits for nothing. Its size is bounded. */
export class EventBuffer {
  private readonly byTenant = new Map<string, Recorded>();
  private size = { events: 0, characters: 0 };
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;
  private writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly write: (tenant: string, recorded: Recorded) => Promise<void>,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** False if the event was not taken, which is counted unless the buffer is closed. */
  add(tenant: string, event: unknown): boolean {
    if (this.isClosed) return false;
    const recorded = this.recordedFor(tenant);
    this.timer ??= setTimeout(() => this.writeInBackground(), WRITE_AFTER_MS);
    if (this.size.events >= MOST_EVENTS) {
      recorded.overflowed += 1;
      return false;
    }
    const text = jsonOf(event);
    if (text === undefined || this.size.characters + text.length > MOST_CHARACTERS) {
      recorded[text === undefined ? "invalid" : "overflowed"] += 1;
      return false;
    }
    recorded.events.push(text);
    this.size.events += 1;
    this.size.characters += text.length;
    if (this.size.events % WRITE_AT_EVENTS === 0) {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.writeInBackground(), 0);
    }
    return true;
  }

  /** Resolves when all that was added before the call is stored. If that fails, it stays for the next try. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const written = this.writing.then(() => this.writeAll());
    this.writing = written.catch(() => {
      this.timer ??= setTimeout(() => this.writeInBackground(), RETRY_AFTER_MS).unref();
    });
    return written;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.flush().catch(this.onError);
    await this.writing;
    clearTimeout(this.timer);
  }

  private writeInBackground(): void {
    this.flush().catch(this.onError);
  }

  private recordedFor(tenant: string): Recorded {
    const recorded = this.byTenant.get(tenant) ?? { events: [], overflowed: 0, invalid: 0 };
    this.byTenant.set(tenant, recorded);
    return recorded;
  }

  private async writeAll(): Promise<void> {
    for (const [tenant, recorded] of [...this.byTenant]) {
      const taken = { ...recorded, events: [...recorded.events] };
      await this.write(tenant, taken);
      recorded.events.splice(0, taken.events.length);
      recorded.overflowed -= taken.overflowed;
      recorded.invalid -= taken.invalid;
      this.size.events -= taken.events.length;
      for (const text of taken.events) this.size.characters -= text.length;
      if (recorded.events.length + recorded.overflowed + recorded.invalid === 0) this.byTenant.delete(tenant);
    }
  }
}

function jsonOf(event: unknown): string | undefined {
  try {
    // Task memory keeps a long number as a text, which is what a `Decimal` makes of itself.
    return JSON.stringify(event, (_, value: unknown) => (typeof value === "bigint" ? String(value) : value));
  } catch {
    return undefined;
  }
}
