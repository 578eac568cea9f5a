import type { Detector } from "./detector.js";
import type { TaskView } from "./task-view.js";

/** Past this many, what has been seen only once is forgotten, so that free text cannot fill the memory. */
const MOST_ENTRIES = 200_000;

/** What is kept of a task that is evidence of something. */
export interface Witness {
  taskId: string;
  /** The tasks that name no user count as one user's. */
  user: string;
  at: number;
  screen: string | undefined;
  wentWell: boolean;
  praised: boolean;
  namesSomeone: boolean;
}

export interface Sighting {
  witness: Witness;
  detail: string | undefined;
}

export interface Subject {
  tasks: number;
  signs: Map<string, Sighting[]>;
}

/** One detector's observations. A task counts once for each subject and sign, however many events repeat it. */
export class Tally {
  readonly detector: Detector;
  readonly subjects = new Map<string, Subject>();
  /** Over all subjects: the tasks observed, and those that showed any sign. */
  tasks = 0;
  shown = 0;
  private entries = 0;
  private limit = MOST_ENTRIES;

  constructor(detector: Detector) {
    this.detector = detector;
  }

  add(task: TaskView, witness: () => Witness): void {
    const counted = new Set<string>();
    for (const { subject: name, signs, detail } of this.detector.observe(task)) {
      if (counted.has(name)) continue;
      counted.add(name);
      const subject = this.subjectOf(name);
      subject.tasks += 1;
      this.tasks += 1;
      if (signs.length === 0) continue;
      this.shown += 1;
      const sighting = { witness: witness(), detail };
      for (const sign of signs) this.sightingsOf(subject, sign).push(sighting);
    }
    if (this.entries > this.limit) this.forgetSingles();
  }

  private subjectOf(name: string): Subject {
    let subject = this.subjects.get(name);
    if (subject === undefined) {
      subject = { tasks: 0, signs: new Map() };
      this.subjects.set(name, subject);
      this.entries += 1;
    }
    return subject;
  }

  private sightingsOf({ signs }: Subject, sign: string): Sighting[] {
    let sightings = signs.get(sign);
    if (sightings === undefined) {
      sightings = [];
      signs.set(sign, sightings);
      this.entries += 1;
    }
    return sightings;
  }

  private forgetSingles(): void {
    this.entries = 0;
    for (const [name, { tasks, signs }] of this.subjects) {
      for (const [sign, sightings] of signs) if (sightings.length === 1) signs.delete(sign);
      if (tasks === 1) this.subjects.delete(name);
      else this.entries += 1 + signs.size;
    }
    this.limit = this.entries + MOST_ENTRIES;
  }
}
