import { Records } from "../../store/versioned-records.js";
import type { TaskMemory } from "../events/memory.js";
import { CATEGORIES, type Category } from "./suggestion.js";

export interface Threshold {
  /** With fewer tasks or users than these, a pattern is only an observation. */
  minTasks: number;
  minUsers: number;
  /** With more tasks than this, it is a candidate for review. */
  candidateTasks: number;
}

export type Thresholds = Readonly<Record<Category, Threshold>>;

interface Settings {
  format: number;
  categories: Partial<Record<Category, Partial<Threshold>>>;
}

const DEFAULTS: Threshold = { minTasks: 20, minUsers: 3, candidateTasks: 100 };
const ID = "thresholds";

function settingsIn({ store }: TaskMemory): Records<Settings> {
  return new Records(store, "analysis-settings", 1);
}

export function thresholdsOf(categories: Settings["categories"] = {}): Thresholds {
  return Object.fromEntries(CATEGORIES.map((name) => [name, { ...DEFAULTS, ...categories[name] }])) as Thresholds;
}

export async function readThresholds(memory: TaskMemory): Promise<Thresholds> {
  return thresholdsOf((await settingsIn(memory).get(memory.tenant, ID))?.categories);
}

export async function setThreshold(
  memory: TaskMemory,
  category: Category,
  given: Partial<Threshold>,
): Promise<Thresholds> {
  const change: Partial<Threshold> = {};
  for (const name of ["minTasks", "minUsers", "candidateTasks"] as const) {
    const value = given[name];
    if (value !== undefined) change[name] = value;
  }
  const { categories } = await settingsIn(memory).update(memory.tenant, ID, (old) => ({
    format: 1,
    categories: { ...old?.categories, [category]: { ...old?.categories[category], ...change } },
  }));
  return thresholdsOf(categories);
}
