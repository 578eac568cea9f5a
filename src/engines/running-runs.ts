import { setTimeout as sleep } from "node:timers/promises";
import type { RunKey, Store } from "../store/store.js";

const GATHERING_MS = 10;

interface Question {
  runIds: string[];
  running: Promise<ReadonlySet<string>>;
}

/** Asks the store about many runs in one query, so that its load does not grow with the callers that wait for them. */
export class RunningRuns {
  /** For each tenant, the question that has not been put yet. */
  private readonly next = new Map<string, Question>();

  constructor(private readonly store: Pick<Store, "running">) {}

  /** Whether the run is `RUNNING`, as read after this call. */
  async has({ tenant, runId }: RunKey): Promise<boolean> {
    const question = this.next.get(tenant) ?? this.open(tenant);
    question.runIds.push(runId);
    return (await question.running).has(runId);
  }

  private open(tenant: string): Question {
    const runIds: string[] = [];
    const running = sleep(GATHERING_MS).then(() => {
      this.next.delete(tenant);
      return this.store.running(tenant, runIds);
    });
    const question = { runIds, running };
    this.next.set(tenant, question);
    return question;
  }
}
