/** A workflow of no-op steps, built in one library or another. */
export interface Contender {
  /** Runs it once, to its end. */
  run(index: number): Promise<void>;
  close(): Promise<void>;
}

/** Each step with the steps that it follows. */
export type Shape = readonly { id: string; after: readonly string[]; write?: boolean; sleepMs?: number }[];

/** The work permit's shape: a read, three checks in parallel, a decision, the write and the read that verifies it. */
export const SEVEN_STEPS: Shape = [
  { id: "permit", after: [] },
  { id: "training", after: ["permit"] },
  { id: "risks", after: ["permit"] },
  { id: "compliance", after: ["permit"] },
  { id: "decision", after: ["training", "risks", "compliance"] },
  { id: "release", after: ["decision"], write: true },
  { id: "verify", after: ["release"] },
];

export function chainOf(length: number): Shape {
  return Array.from({ length }, (_, index) => ({ id: `step${index}`, after: index === 0 ? [] : [`step${index - 1}`] }));
}

export function lastSteps(shape: Shape): string[] {
  const followed = new Set(shape.flatMap((step) => step.after));
  return shape.map((step) => step.id).filter((id) => !followed.has(id));
}

/** Counts its calls, so that a contender that skipped work is caught. Each result differs, as real ones do. */
export class Work {
  calls = 0;

  async step(sleepMs: number | undefined): Promise<{ ok: boolean; call: number }> {
    const call = ++this.calls;
    if (sleepMs !== undefined) await new Promise((resolve) => setTimeout(resolve, sleepMs));
    return { ok: true, call };
  }
}
