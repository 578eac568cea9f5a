import { isSpent } from "../budget.js";
import { Heap } from "../heap.js";
import type { Budget } from "../problem.js";
import type { Job, Project, Schedule } from "./project.js";
import { justify } from "./serial.js";

const POPULATION = 24;
/** Children in a row that bring no better schedule before the population starts afresh. */
const STAGNATION = 400;
const MOST_MOVES = 10;

/** A steady-state genetic algorithm on job orders, each justified. It finds short schedules and proves nothing. */
export class Evolution {
  private population: Schedule[] = [];
  private shortest = Infinity;
  private barren = 0;
  private seed = 0x9e3779b9;

  constructor(private readonly project: Project) {}

  /** Breeds until a schedule is at most `limit` long, or the budget ends. */
  improve(limit: number, budget: Budget): Schedule | undefined {
    while (budget.spend(4 * this.project.size)) {
      const order = this.population.length < POPULATION ? this.sample() : this.mutate(this.cross());
      const child = justify(this.project, order, budget);
      if (!isSpent(budget)) this.admit(child);
      if (child.length < Infinity && child.length <= limit) return child;
    }
    return undefined;
  }

  private admit(child: Schedule): void {
    this.barren = child.length < this.shortest ? 0 : this.barren + 1;
    this.shortest = Math.min(this.shortest, child.length);
    if (this.barren > STAGNATION) {
      this.population = [];
      this.shortest = Infinity;
    } else if (this.population.length < POPULATION) {
      this.population.push(child);
    } else if (!this.population.some((other) => isSame(other, child))) {
      const worst = this.population.reduce((a, b) => (b.length > a.length ? b : a));
      if (child.length > worst.length) return;
      this.population.splice(this.population.indexOf(worst), 1);
      this.population.push(child);
    }
  }

  /** A random order that favours urgent jobs. */
  private sample(): Job[] {
    const eligible = new Heap<Job>();
    const offer = (job: Job): void =>
      eligible.push(job, 2 * this.random() * this.project.criticalPath - job.duration - job.tail);
    for (const job of this.project.jobs) {
      job.waiting = job.predecessors.length;
      if (job.waiting === 0) offer(job);
    }
    const order: Job[] = [];
    for (let job = eligible.pop(); job; job = eligible.pop()) {
      order.push(job);
      for (const successor of job.successors) if (--successor.waiting === 0) offer(successor);
    }
    return order;
  }

  /** Two-point crossover, which keeps an order topological. */
  private cross(): Job[] {
    const mother = this.pick(this.population).order;
    const father = this.pick(this.population).order;
    const cuts = [this.upTo(mother.length), this.upTo(mother.length)];
    const child = new Set(mother.slice(0, Math.min(...cuts)));
    const secondCut = Math.max(...cuts);
    for (const job of father) if (child.size < secondCut) child.add(job);
    for (const job of mother) child.add(job);
    return [...child];
  }

  /** Moves a few jobs, each to anywhere between its predecessors and its successors. */
  private mutate(order: Job[]): Job[] {
    for (let moves = 1 + this.upTo(MOST_MOVES); moves > 0; moves--) {
      const [job] = order.splice(this.upTo(order.length), 1) as [Job];
      const neighbours = new Set([...job.predecessors, ...job.successors]);
      const first = order.findLastIndex((other) => other.rank < job.rank && neighbours.has(other)) + 1;
      const last = order.findIndex((other) => other.rank > job.rank && neighbours.has(other));
      order.splice(first + this.upTo((last < 0 ? order.length : last) - first + 1), 0, job);
    }
    return order;
  }

  private pick<Item>(items: readonly Item[]): Item {
    return items[this.upTo(items.length)] as Item;
  }

  private upTo(end: number): number {
    return Math.floor(this.random() * end);
  }

  /** Xorshift from a fixed seed: the same project always breeds the same way. */
  private random(): number {
    this.seed ^= this.seed << 13;
    this.seed ^= this.seed >>> 17;
    this.seed ^= this.seed << 5;
    return (this.seed >>> 0) / 2 ** 32;
  }
}

function isSame(a: Schedule, b: Schedule): boolean {
  return a.length === b.length && a.order.every((job, index) => job === b.order[index]);
}
