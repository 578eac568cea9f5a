import type { Store } from "../../src/store/store.js";

/** Gives each event and each value a row of its own, as the first format did. Heads from before no longer match. */
export async function unpackRows({ journal, tables }: Store): Promise<void> {
  const runs = [];
  for await (const run of journal.runs({ withValues: true })) runs.push(run);
  for (const { id, summary, events, values, secret } of runs) {
    for (const table of ["events", "run_values"]) await tables.execute(`DELETE FROM ${table} WHERE run = ?`, [id]);
    await tables.insert(
      "events",
      ["tenant", "run", "position", "owner_epoch", "hash", "body"],
      events.map(({ tenant, position, epoch, hash, body }) => [tenant, id, position, epoch, hash, body]),
    );
    await tables.insert(
      "run_values",
      ["tenant", "run", "ref", "body"],
      [{ ref: "", body: secret ?? null }, ...values].map(({ ref, body }) => [summary.tenant, id, ref, body]),
    );
  }
}
