import type { Action, Task } from "../task/task.js";
import { withRoom } from "./packed-lists.js";

/** One search keeps at most this many states, and at most `MAX_WORDS` 32-bit words of their facts. */
export const MAX_STATES = 2_000_000;
const MAX_WORDS = 16_000_000;

/** The states that a search has met, as numbered bit sets, and the best known way to each. State 0 is the start. */
export class StateSpace {
  size = 0;
  /** The cost of the best known way to each state: `Infinity` until `link` is called. */
  costs = new Float64Array(16);
  parents = new Int32Array(16);
  /** The action that leads from the parent. */
  via = new Int32Array(16);
  /** The effort of one call of `successor`. */
  readonly successorEffort: number;
  private readonly width: number;
  private readonly capacity: number;
  private words = new Int32Array(16);
  private hashes = new Int32Array(16);
  /** Open addressing. A slot holds a state's number plus one. */
  private slots = new Int32Array(32);

  constructor(private readonly task: Task) {
    this.width = (task.factCount >> 5) + 1;
    this.successorEffort = 1 + (this.width >> 6);
    this.capacity = Math.min(MAX_STATES, Math.floor(MAX_WORDS / this.width));
    this.words = withRoom(this.words, this.width);
    for (const fact of task.given) (this.words[fact >> 5] as number) |= 1 << fact;
    this.link(this.intern(), -1, -1, 0);
  }

  get full(): boolean {
    return this.size >= this.capacity;
  }

  holds(state: number, fact: number): boolean {
    return ((this.words[state * this.width + (fact >> 5)] as number) & (1 << fact)) !== 0;
  }

  holdsAll(state: number, facts: readonly number[]): boolean {
    for (let at = 0; at < facts.length; at++) if (!this.holds(state, facts[at] as number)) return false;
    return true;
  }

  /** The indices of the actions that can run in a state. */
  applicable(state: number): number[] {
    const { actions } = this.task;
    const indices: number[] = [];
    for (let index = 0; index < actions.length; index++) {
      if (this.holdsAll(state, (actions[index] as Action).needs)) indices.push(index);
    }
    return indices;
  }

  factsOf(state: number): number[] {
    const facts: number[] = [];
    for (let word = 0; word < this.width; word++) {
      for (let bits = this.words[state * this.width + word] as number; bits !== 0; bits &= bits - 1) {
        facts.push((word << 5) + 31 - Math.clz32(bits & -bits));
      }
    }
    return facts;
  }

  /** The state that an action leads to, which is added if it is new. */
  successor(state: number, { removes, provides }: Action): number {
    const { width } = this;
    const base = this.size * width;
    if (base + width > this.words.length) this.words = withRoom(this.words, base + width);
    const { words } = this;
    for (let word = 0; word < width; word++) words[base + word] = words[state * width + word] as number;
    for (const fact of removes) (words[base + (fact >> 5)] as number) &= ~(1 << fact);
    for (const fact of provides) (words[base + (fact >> 5)] as number) |= 1 << fact;
    return this.intern();
  }

  link(state: number, parent: number, action: number, cost: number): void {
    this.parents[state] = parent;
    this.via[state] = action;
    this.costs[state] = cost;
  }

  sequenceTo(state: number): Action[] {
    const sequence: Action[] = [];
    for (let at = state; at > 0; at = this.parents[at] as number) {
      sequence.push(this.task.actions[this.via[at] as number] as Action);
    }
    return sequence.reverse();
  }

  /** Finds the state written just past the last one, or keeps it as a new one. */
  private intern(): number {
    const { words, width, slots, hashes } = this;
    const base = this.size * width;
    let hash = 0;
    for (let word = 0; word < width; word++) {
      hash = Math.imul(hash ^ (words[base + word] as number), 0x9e3779b1);
      hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
      hash ^= hash >>> 13;
    }
    const mask = slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const state = (slots[slot] as number) - 1;
      if (state < 0) return this.keep(slot, hash);
      if (hashes[state] !== hash) continue;
      let word = 0;
      while (word < width && words[state * width + word] === words[base + word]) word++;
      if (word === width) return state;
    }
  }

  private keep(slot: number, hash: number): number {
    const state = this.size++;
    this.slots[slot] = state + 1;
    this.hashes[state] = hash;
    this.costs[state] = Infinity;
    if (this.size === this.hashes.length) this.grow();
    return state;
  }

  private grow(): void {
    const length = this.size * 2;
    this.costs = withRoom(this.costs, length);
    this.parents = withRoom(this.parents, length);
    this.via = withRoom(this.via, length);
    this.hashes = withRoom(this.hashes, length);
    const slots = new Int32Array(length * 2);
    const mask = slots.length - 1;
    for (let state = 0; state < this.size; state++) {
      let slot = (this.hashes[state] as number) & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = state + 1;
    }
    this.slots = slots;
  }
}
