// What a total adds to a governed write, with few and with many earlier writes in its window.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRumo, type Rumo } from "../../dist/index.js";
import { openStore } from "../../dist/store/open.js";
import { findPostgres, startPostgres } from "../../test/support/servers.js";

const DAY_MS = 86_400_000;
const [ROUNDS, CALLS] = [31, 30];
const CAP = 1e12;

const PERMIT = "permit (principal, action, resource);";
const WITH_TOTAL = {
  tools: { pay: {} },
  totals: [{ id: "paid", of: "pay", sum: "facts.input.cents", by: "facts.input.to", withinMs: DAY_MS }],
  policies: [
    { text: `${PERMIT} forbid (principal, action == Action::"pay", resource) when { context.totals.paid > ${CAP} };` },
  ],
};
const WITHOUT = { tools: { pay: {} }, policies: [{ text: PERMIT }] };

/** The earlier writes are rows spread over the window, so some leave it while the calls are timed. */
const SEED = `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
  INSERT INTO total_entries (tally, at, run, step, amount, tenant)
  SELECT tally, last_at - n * CAST(? AS DOUBLE PRECISION), -n, 'pay', 1, tenant FROM tallies, numbers WHERE tenant = ?`;

interface Contender {
  rumo: Rumo;
  call(): Promise<void>;
  times: number[];
}

/** Each has a tenant of its own in one database. */
async function contender(db: string, earlier: number | undefined): Promise<Contender> {
  const tenant = `earlier-${earlier}`;
  const rumo = await createRumo({ db, catalog: earlier === undefined ? WITHOUT : WITH_TOTAL });
  const pay = rumo.governFunction("pay", () => "paid");
  let count = 0;
  const call = async (): Promise<void> => {
    const answer = await pay({ to: "rui", cents: ++count }, { tenant, scope: "bench" });
    if (answer !== "paid") throw new Error(`A call was not carried out: ${JSON.stringify(answer)}`);
  };
  await call();
  if (earlier === undefined) return { rumo, call, times: [] };

  const store = await openStore(db);
  await store.tables.execute(SEED, [earlier, (DAY_MS - 5000) / earlier, tenant]);
  await store.tables.execute("UPDATE tallies SET used = used + ? WHERE tenant = ?", [earlier, tenant]);
  await store.close();
  const used = (await rumo.totals({ tenant })).totals[0].uses[0].used;
  if (used < earlier * 0.99) throw new Error(`The window holds ${used} of ${earlier} writes.`);
  return { rumo, call, times: [] };
}

/** They take turns, so that a slow moment of the machine falls on all alike. */
async function measure(db: string): Promise<Record<string, string>> {
  const contenders: Contender[] = [];
  for (const earlier of [undefined, 1000, 1_000_000]) contenders.push(await contender(db, earlier));
  for (let round = -10; round < ROUNDS; round++) {
    for (const { call, times } of contenders) {
      const start = performance.now();
      for (let index = 0; index < CALLS; index++) await call();
      if (round >= 0) times.push((performance.now() - start) / CALLS);
    }
  }
  await Promise.all(contenders.map(({ rumo }) => rumo.close()));
  const [plain, few, many] = contenders.map(({ times }) => times.sort((a, b) => a - b)[ROUNDS >> 1]);
  return {
    "no total, ms": plain.toFixed(2),
    "a thousand earlier": `${(few / plain).toFixed(2)}×`,
    "a million earlier": `${(many / plain).toFixed(2)}×`,
  };
}

const folder = mkdtempSync(join(tmpdir(), "rumo-bench-"));
const programs = findPostgres();
const postgres = programs === undefined ? undefined : await startPostgres(programs);
try {
  const rows: Record<string, object> = { SQLite: await measure(join(folder, "rumo.db")) };
  if (postgres === undefined) console.log("PostgreSQL is skipped: its initdb is not installed.");
  else rows.PostgreSQL = await measure(postgres.address);
  console.table(rows);
} finally {
  await postgres?.remove();
  rmSync(folder, { recursive: true, force: true });
}
