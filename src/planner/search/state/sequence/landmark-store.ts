import { NOISE } from "../bounds/lm-cut.js";
import { withRoom } from "../space/packed-lists.js";

/** One search keeps at most this many 32-bit entries of landmarks. */
const MAX_ENTRIES = 32_000_000;

/**
 * The landmarks of each evaluated state. A landmark that an action is not part of is still a landmark after that
 * action, so a state inherits most of them, and LM-cut has only the rest to find (Pommerening and Helmert).
 */
export class LandmarkStore {
  /** Each landmark is its weight's index, its size, then its actions. */
  private landmarks = new Int32Array(16);
  private landmarksEnd = 0;
  private readonly weights: number[] = [];
  /** Each list is its size, then where its landmarks start. */
  private lists = new Int32Array(16);
  private listsEnd = 0;
  private current = 0;

  get full(): boolean {
    return this.landmarksEnd + this.listsEnd + 2 * this.weights.length >= MAX_ENTRIES;
  }

  /** Starts a list with the landmarks of `inherited` (-1 for none) that outlive `action`, and returns it. */
  open(inherited: number, action: number): number {
    const count = inherited < 0 ? 0 : (this.lists[inherited] as number);
    this.current = this.listsEnd++;
    if (this.listsEnd + count > this.lists.length) this.lists = withRoom(this.lists, this.listsEnd + count);
    const { lists, landmarks } = this;
    for (let entry = 1; entry <= count; entry++) {
      const landmark = lists[inherited + entry] as number;
      const end = landmark + 2 + (landmarks[landmark + 1] as number);
      let at = landmark + 2;
      while (at < end && landmarks[at] !== action) at++;
      if (at === end) lists[this.listsEnd++] = landmark;
    }
    lists[this.current] = this.listsEnd - this.current - 1;
    return this.current;
  }

  /** Adds a landmark to the list that was opened last. */
  readonly add = (actions: Int32Array, size: number, weight: number): void => {
    const start = this.landmarksEnd;
    this.landmarksEnd += size + 2;
    this.landmarks = withRoom(this.landmarks, this.landmarksEnd);
    this.lists = withRoom(this.lists, this.listsEnd + 1);
    this.landmarks[start] = this.weights.push(weight) - 1;
    this.landmarks[start + 1] = size;
    for (let at = 0; at < size; at++) this.landmarks[start + 2 + at] = actions[at] as number;
    this.lists[this.listsEnd++] = start;
    (this.lists[this.current] as number)++;
  };

  /** Takes a list's landmarks out of `remaining`, and returns their total weight. */
  charge(list: number, remaining: Float64Array): number {
    const { lists, landmarks } = this;
    let total = 0;
    for (let entry = list + 1, last = list + (lists[list] as number); entry <= last; entry++) {
      const landmark = lists[entry] as number;
      const weight = this.weights[landmarks[landmark] as number] as number;
      total += weight;
      for (let at = landmark + 2, end = at + (landmarks[landmark + 1] as number); at < end; at++) {
        const action = landmarks[at] as number;
        const left = (remaining[action] as number) - weight;
        remaining[action] = left < NOISE ? 0 : left;
      }
    }
    return total;
  }
}
