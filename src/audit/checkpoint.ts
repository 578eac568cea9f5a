import { createHash } from "node:crypto";
import { RumoError } from "../model/diagnostic.js";
import { sha256 } from "../model/digest.js";
import { chainName } from "../store/chain.js";
import type { UncheckedRun } from "../store/journal-reader.js";
import type { Pruning } from "../store/pruning.js";
import type { Store } from "../store/store.js";

const FORMAT = 1;
const ALL_TENANTS = "all";

/** One string for the whole journal, or one tenant's, to keep where the database's administrators cannot write. */
export async function auditHead(store: Store, tenant?: string): Promise<string> {
  const checkpoint = new Checkpoint(tenant, await store.journal.lastSequence());
  for await (const run of store.journal.runs({ tenant, withPruned: true })) checkpoint.add(run);
  for (const pruning of await store.journal.prunings(tenant)) checkpoint.addPruning(pruning);
  // A tenant's head moves only with its own events, so that watching it tells nothing of the others'.
  return checkpoint.finish(tenant === undefined ? undefined : checkpoint.lastCovered);
}

/**
 * A digest of where every run's chain stood when the journal had reached `sequence`. That can be
 * worked out again at any later time, so its size does not depend on the number of runs. It also
 * covers the prunings so far. With none it is what earlier releases gave.
 */
export class Checkpoint {
  runs = 0;
  events = 0;
  prunings = 0;
  lastCovered = 0;
  private readonly digest = createHash("sha256");

  constructor(
    private readonly tenant: string | undefined,
    private readonly sequence: number,
  ) {}

  add(run: UncheckedRun): void {
    const covered = [...(run.pruned?.trail ?? []), ...run.events].filter((event) => event.sequence <= this.sequence);
    const last = covered.at(-1);
    if (last === undefined) return;
    this.runs += 1;
    this.lastCovered = Math.max(this.lastCovered, last.sequence);
    this.events += covered.length;
    this.digest.update(`${chainName(run.summary)} ${last.position} ${last.hash}\n`);
  }

  /** After the runs. Its count is left out, since that grows while it is under way. */
  addPruning({ tenant, at, by, endedBefore }: Pruning): void {
    this.prunings += 1;
    this.digest.update(`${JSON.stringify([tenant, at, by, endedBefore])}\n`);
  }

  finish(sequence = this.sequence): string {
    const digest = this.digest.digest("hex");
    const counts = [this.runs, this.events, ...(this.prunings === 0 ? [] : [this.prunings])];
    return [`rumo${FORMAT}`, scopeOf(this.tenant), sequence, ...counts, digest].join(".");
  }
}

export interface SavedHead {
  text: string;
  sequence: number;
  runs: number;
  events: number;
  prunings: number;
}

export function parseHead(head: string, tenant: string | undefined): SavedHead {
  const text = head.trim();
  if (Number(/^rumo(\d+)\./.exec(text)?.[1]) > FORMAT) throw invalid("That head is from a newer Rumo. Upgrade Rumo.");
  const parts = /^rumo1\.(\w+)\.(\d{1,15})\.(\d{1,15})\.(\d{1,15})(?:\.(\d{1,15}))?\.[0-9a-f]{64}$/.exec(text);
  if (parts === null) throw invalid('That is not a head. Give the whole line that "rumo audit head" printed.');
  const [, scope, sequence, runs, events, prunings = 0] = parts;
  if (scope !== scopeOf(tenant)) {
    throw invalid(
      scope === ALL_TENANTS
        ? "That head covers every tenant. Verify it without naming one."
        : "That head covers one tenant. Verify it for that same tenant.",
    );
  }
  return { text, sequence: Number(sequence), runs: Number(runs), events: Number(events), prunings: Number(prunings) };
}

function scopeOf(tenant: string | undefined): string {
  return tenant === undefined ? ALL_TENANTS : sha256(tenant).slice(0, 8);
}

function invalid(message: string): RumoError {
  return new RumoError("invalid", "INVALID_HEAD", message);
}
