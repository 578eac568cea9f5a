export const START = Date.UTC(2030, 0, 1);

export type Task = () => void;

/** Virtual time: it jumps to the next task. Tasks that are due together run in the order they were set. */
export class Clock {
  now = START;
  private readonly agenda: { at: number; task: Task }[] = [];

  after(delayMs: number, task: Task): void {
    const at = this.now + Math.max(0, delayMs);
    const place = this.agenda.findLastIndex((entry) => entry.at <= at) + 1;
    this.agenda.splice(place, 0, { at, task });
  }

  next(): Task | undefined {
    const entry = this.agenda.shift();
    if (entry !== undefined) this.now = entry.at;
    return entry?.task;
  }
}
