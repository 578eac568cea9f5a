/** One part of a case's `expect` that was not met. */
export interface Difference {
  /** Such as `status` or `outputs.order.cents`. */
  key: string;
  expected: unknown;
  /** Absent if there was none. */
  actual?: unknown;
}

export interface CaseResult {
  name: string;
  file: string;
  line?: number | undefined;
  passed: boolean;
  differences: Difference[];
  /** What kept the case from checking anything, such as a read with no result or a rule that could not be evaluated. */
  problems: string[];
  /** What may not be meant, and fails nothing: a failure that no call met. */
  warnings: string[];
  /** What explains how it ended, such as a guard's message or an approval that was refused. */
  notes: string[];
  durationMs: number;
}

export interface TestReport {
  /** Every case passed. */
  ok: boolean;
  passed: number;
  failed: number;
  cases: CaseResult[];
  /** The ids of the guards that judged no step, and of the policies that matched none. */
  unreached: { guards: string[]; policies: string[] };
  /** The guards that held whenever they were reached, so that no case would fail if they were removed. */
  neverRefused: string[];
  /** Folders that were not searched, since they have a catalog of their own. */
  otherCatalogs: string[];
}
