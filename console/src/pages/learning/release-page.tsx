import type { ReactNode } from "react";
import { api } from "../../api/client.js";
import type { Release } from "../../api/learning.js";
import { useAction } from "../../api/use-action.js";
import { useResource } from "../../api/use-resource.js";
import { hrefOf } from "../../app/router.js";
import { sectionNames } from "../../app/sections.js";
import { visible } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { term } from "../../text/terms.js";
import { Status } from "../../ui/badge.js";
import { Button } from "../../ui/controls.js";
import { Meter } from "../../ui/lists.js";
import { Card, Page } from "../../ui/page.js";
import { Reasoned } from "../../ui/reasoned.js";
import { Empty, Loaded, Problem } from "../../ui/states.js";
import { artifactInWords } from "./artifact.js";
import { History } from "./history.js";
import { ForReviewers } from "./reviewers.js";
import { Trial } from "./trial.js";

const POLL_MS = 5000;
/** Shadow mode, and then the canary's steps. */
const SHARES = [0, 1, 5, 25, 50, 100];

const t = phrases({
  release: ["Release", "Versão"],
  unknown: ["There is no such release", "Esta versão não existe"],
  suggestion: ["Its suggestion", "Sugestão de origem"],
  plan: [(goal: string) => `Plan ${goal}`, (goal: string) => `Planejar ${goal}`],
  rollout: ["Rollout", "Implantação"],
  task: ["The task", "A tarefa"],
  advance: [(share: number) => `Advance to ${share}%`, (share: number) => `Avançar para ${share}%`],
  rollBack: ["Roll back", "Reverter"],
  consequence: [
    "It stops applying at once. A version that it replaced comes back.",
    "Ela deixa de valer na hora. Uma versão que ela substituiu volta.",
  ],
  restore: ["Restore", "Restaurar"],
});

export default function ReleasePage({ id }: { id: string }): ReactNode {
  const releases = useResource("releases", async () => (await api.learn.releases()).releases, POLL_MS);
  const release = releases.data?.find(({ releaseId }) => releaseId === id);
  const goal = release?.artifact.kind === "task" ? undefined : release?.artifact.goal;
  const lead = release && (
    <div className="row">
      <Status value={release.status} /> <code>{id}</code>
      <a href={hrefOf("suggestions", release.suggestionId)}>{t.suggestion}</a>
      {goal && <a href={hrefOf("plan", undefined, new URLSearchParams({ goal }))}>{t.plan(goal)}</a>}
    </div>
  );
  const parent = { href: hrefOf("releases"), name: sectionNames.releases };
  return (
    <Page narrow title={release ? artifactInWords(release.artifact) : t.release} lead={lead} parent={parent}>
      <Loaded resource={releases}>
        {() => {
          if (release === undefined) return <Empty title={t.unknown} />;
          const { artifact, trial, history } = release;
          return (
            <>
              {artifact.kind === "task" && <Card title={t.task}>{visible(artifact.body)}</Card>}
              {artifact.kind !== "task" && <Rollout release={release} onChange={releases.reload} />}
              {trial && <Trial trial={trial} />}
              <History changes={history} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Rollout({ release, onChange }: { release: Release; onChange(): void }): ReactNode {
  const { releaseId: id, status, percent } = release;
  const { perform, isBusy, error } = useAction(onChange);
  const isInForce = status !== "ROLLED_BACK" && status !== "SUPERSEDED";
  const reached = isInForce ? SHARES.findLast((share) => share <= percent) : undefined;
  // Named in the request, so that a page that is out of date cannot skip a step.
  const next = isInForce ? SHARES.find((share) => share > percent) : undefined;
  return (
    <Card title={t.rollout}>
      <ol className="rollout">
        {SHARES.map((share) => (
          <li key={share} aria-current={share === reached ? "step" : undefined}>
            <Meter share={Number(share <= (reached ?? -1))} />
            {share === 0 ? term("SHADOW") : `${share}%`}
          </li>
        ))}
      </ol>
      <Problem error={error} />
      <ForReviewers>
        <div className="row">
          {next !== undefined && (
            <Button
              className="primary"
              disabled={isBusy}
              onClick={() => perform(() => api.learn.advance(id, { percent: next }))}
            >
              {t.advance(next)}
            </Button>
          )}
          {isInForce ? (
            <Reasoned
              label={t.rollBack}
              consequence={t.consequence}
              disabled={isBusy}
              onConfirm={(reason) => perform(() => api.learn.rollback(id, { reason }))}
            />
          ) : (
            <Button disabled={isBusy} onClick={() => perform(() => api.learn.restore(id))}>
              {t.restore}
            </Button>
          )}
        </div>
      </ForReviewers>
    </Card>
  );
}
