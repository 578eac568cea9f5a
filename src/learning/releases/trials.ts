import type { TrialOutcome } from "../../engines/advice.js";
import type { Trial } from "../../model/released.js";
import type { Queries } from "../../store/tables.js";
import { quantile } from "../statistics/quantile.js";
import type { StoredRelease } from "./release.js";
import { type Cohort, HARMS, type Harm, type Verdict, verdictOn } from "./verdict.js";

const BASELINE_TASKS = 20;
const OF_TRIAL = "tenant = ? AND release_id = ? AND round = ?";

type Arm = Record<Harm | "tasks", number>;

export interface TrialReport extends Verdict {
  /** The tasks seen in shadow mode, those that it would have changed, and the mean estimated time saved on those. */
  shadow: { tasks: number; differed: number; meanSavedMs: number };
  treated: Arm;
  control: Arm;
}

/** A task counts once, at the share under which it was first seen, with every harm that it has met. */
export async function recordOutcome(
  queries: Queries,
  tenant: string,
  { releaseId, round, task, share, treated, shadow }: Trial,
  outcome: TrialOutcome,
): Promise<void> {
  const worst = HARMS.map((harm) => `${harm} = CASE WHEN excluded.${harm} = 1 THEN 1 ELSE release_trials.${harm} END`);
  await queries.execute(
    `INSERT INTO release_trials (tenant, release_id, round, task, share, treated, differs, saved_ms, duration_ms, ${HARMS.join(", ")})
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ${HARMS.map(() => "?").join(", ")})
      ON CONFLICT (tenant, release_id, round, task) DO UPDATE
      SET duration_ms = COALESCE(release_trials.duration_ms, excluded.duration_ms), ${worst.join(", ")}
      WHERE release_trials.share = excluded.share`,
    [
      tenant,
      releaseId,
      round,
      // Shadow mode treats nobody, so a task seen there may still take part in what follows.
      share === 0 ? `shadow:${task}` : task,
      share,
      Number(treated),
      Number(shadow?.differs === true),
      shadow?.savedMs ?? 0,
      outcome.durationMs ?? null,
      ...HARMS.map((harm) => Number(outcome[harm] === true)),
    ],
  );
}

/** Well above what tasks take without the release. It is fixed once, before the tasks that it judges. */
export async function slowThreshold(
  queries: Queries,
  tenant: string,
  release: StoredRelease,
): Promise<number | undefined> {
  const rows = await queries.select<{ duration_ms: number }>(
    `SELECT duration_ms FROM release_trials WHERE ${OF_TRIAL} AND treated = 0 AND duration_ms IS NOT NULL LIMIT ${BASELINE_TASKS}`,
    [tenant, release.releaseId, release.round],
  );
  const durations = rows.map((row) => row.duration_ms);
  return rows.length < BASELINE_TASKS ? undefined : 1.5 * (quantile(durations, 0.9) ?? 0) + 50;
}

export async function reportOn(queries: Queries, tenant: string, release: StoredRelease): Promise<TrialReport> {
  const sums = [...HARMS, "differs", "saved_ms"].map((name) => `CAST(SUM(${name}) AS DOUBLE PRECISION) AS ${name}`);
  const rows = await queries.select<Arm & Record<"share" | "treated" | "differs" | "saved_ms", number>>(
    `SELECT share, treated, COUNT(*) AS tasks, ${sums.join(", ")} FROM release_trials WHERE ${OF_TRIAL} GROUP BY share, treated`,
    [tenant, release.releaseId, release.round],
  );
  const cohorts = rows.map((row) => ({ ...row, treated: row.treated === 1 }));
  const { tasks = 0, differs = 0, saved_ms: savedMs = 0 } = rows.find(({ share }) => share === 0) ?? {};
  return {
    ...verdictOn(cohorts),
    shadow: { tasks, differed: differs, meanSavedMs: differs === 0 ? 0 : Math.round(savedMs / differs) },
    treated: armOf(cohorts.filter(({ treated }) => treated)),
    control: armOf(cohorts.filter(({ treated, share }) => !treated && share > 0)),
  };
}

function armOf(cohorts: readonly Cohort[]): Arm {
  const arm = { tasks: 0, failed: 0, corrected: 0, clarified: 0, replanned: 0, slow: 0 };
  for (const cohort of cohorts) for (const name of ["tasks", ...HARMS] as const) arm[name] += cohort[name];
  return arm;
}
