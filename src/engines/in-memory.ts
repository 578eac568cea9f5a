import { receive, tick, wakeAt } from "../runtime/machine.js";
import type { Command, Input } from "../runtime/protocol.js";
import type { Session } from "../runtime/session.js";

export interface Clock {
  now(): number;
  /** Returns false if it will not wait that long. */
  waitUntil(at: number): Promise<boolean> | boolean;
}

/** Drives a session, with no journal, until it has ended, waits for a person, or sleeps for longer than the clock will wait. */
export async function driveInMemory(
  session: Session,
  answer: (command: Command) => Promise<Input | undefined>,
  clock: Clock,
): Promise<void> {
  const underWay = new Set<Promise<void>>();
  for (;;) {
    for (const command of session.takeCommands()) {
      const answered: Promise<void> = answer(command).then((input) => {
        underWay.delete(answered);
        if (input !== undefined) receive(session, input, clock.now());
      });
      underWay.add(answered);
    }
    if (underWay.size > 0) {
      await Promise.race(underWay);
      continue;
    }
    const dueAt = wakeAt(session);
    if (dueAt === undefined || !(await clock.waitUntil(dueAt))) return;
    tick(session, clock.now());
  }
}
