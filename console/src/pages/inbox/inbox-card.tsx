import { type ReactNode, useEffect, useState } from "react";
import type { RunStatus } from "../../../../src/client/index.js";
import { api } from "../../api/client.js";
import { useResource } from "../../api/use-resource.js";
import { hrefOf } from "../../app/router.js";
import { common } from "../../text/common.js";
import { Status } from "../../ui/badge.js";
import { Time } from "../../ui/lists.js";
import { Loading, Problem } from "../../ui/states.js";
import { Outcome } from "../runs/outcome.js";
import { Decisions } from "./decisions.js";

/** The list holds only the runs that need a person, so it shows no change of these. */
const POLL_MS: Partial<Record<RunStatus, number>> = { RUNNING: 1000, PAUSED: 3000 };

/** `version` changes when the list shows that the run has. */
export function InboxCard({ runId, version }: { runId: string; version: string }): ReactNode {
  const [pollMs, setPollMs] = useState<number>();
  const { data: run, error, reload } = useResource(version, () => api.show(runId), pollMs);
  const wantedMs = run && POLL_MS[run.status];
  useEffect(() => setPollMs(wantedMs), [wantedMs]);

  if (run === undefined) return error ? <Problem error={error} onRetry={reload} /> : <Loading />;
  return (
    <article className="card" data-run={runId}>
      <div className="card-head">
        <div>
          <div className="row">
            <h2>{run.goalId ?? common.ownPlan}</h2>
            <Status value={run.status} />
          </div>
          <small>
            {common.askedBy} <strong>{run.user}</strong> · <Time at={run.createdAt} />
          </small>
        </div>
        <a href={hrefOf("runs", runId)}>{common.openRun}</a>
      </div>
      <div className="padded stack">
        <Problem error={error} onRetry={reload} />
        <Decisions run={run} onChange={reload} />
        <Outcome run={run} />
      </div>
    </article>
  );
}
