import { type ReactNode, useState } from "react";
import type { RunSummary } from "../../../../src/client/index.js";
import { useResource } from "../../api/use-resource.js";
import { WAITING_STATUSES, type WaitingStatus, waitingRuns } from "../../api/waiting.js";
import { changeQuery, choiceIn, useRoute } from "../../app/router.js";
import { sectionNames } from "../../app/sections.js";
import { common } from "../../text/common.js";
import { phrases } from "../../text/phrases.js";
import { Button, Segments } from "../../ui/controls.js";
import { Page } from "../../ui/page.js";
import { Empty, Loaded } from "../../ui/states.js";
import { InboxCard } from "./inbox-card.js";

const PAGE_SIZE = 10;
/** The most that the service lists at once. */
const MOST_LISTED = 1000;
const POLL_MS = 3000;

const t = phrases({
  lead: ["Runs that wait for a person.", "Execuções que aguardam uma pessoa."],
  kind: ["Kind", "Tipo"],
  AWAITING_CONFIRMATION: ["Confirmations", "Confirmações"],
  WAITING_HUMAN: ["Questions", "Perguntas"],
  REQUIRES_REVIEW: ["Reviews", "Revisões"],
  empty: ["Nothing is waiting", "Nada pendente"],
  willAppear: [
    "Confirmations, questions and reviews appear here as runs reach them.",
    "Confirmações, perguntas e revisões aparecem aqui quando as execuções chegam a elas.",
  ],
});

export default function InboxPage(): ReactNode {
  const kind = choiceIn(WAITING_STATUSES, useRoute().query.get("kind"));
  return (
    <Page narrow title={sectionNames.inbox} lead={t.lead}>
      <Segments
        label={t.kind}
        value={kind ?? ""}
        options={[["", common.all], ...WAITING_STATUSES.map((status) => [status, t[status]] as const)]}
        onChange={(chosen) => changeQuery({ kind: chosen })}
      />
      <WaitingList key={kind} statuses={kind ? [kind] : WAITING_STATUSES} />
    </Page>
  );
}

function WaitingList({ statuses }: { statuses: readonly WaitingStatus[] }): ReactNode {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const waiting = useResource(String(limit), () => waitingRuns(statuses, limit), POLL_MS);
  return (
    <Loaded resource={waiting}>
      {({ runs, hasMore }) => (
        <>
          <Cards runs={runs} />
          {hasMore && limit < MOST_LISTED && (
            <Button onClick={() => setLimit(limit + PAGE_SIZE)}>{common.showMore}</Button>
          )}
        </>
      )}
    </Loaded>
  );
}

/** New cards come last and decided ones stay, so that the list is never reordered while someone reads it. */
function Cards({ runs }: { runs: readonly RunSummary[] }): ReactNode {
  const [order, setOrder] = useState<readonly string[]>([]);
  const versions = new Map(runs.map((run) => [run.runId, run.updatedAt]));
  const ids = [...new Set([...order, ...versions.keys()])];
  if (ids.length > order.length) setOrder(ids);
  if (ids.length === 0) return <Empty title={t.empty}>{t.willAppear}</Empty>;
  return ids.map((runId) => <InboxCard key={runId} runId={runId} version={versions.get(runId) ?? "unlisted"} />);
}
