import type { ReactNode } from "react";
import type { RunExplanation } from "../../../../src/client/index.js";
import { common } from "../../text/common.js";
import { listed } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { Names, Pairs, Value } from "../../ui/lists.js";
import { Card } from "../../ui/page.js";
import { PlanningView } from "../plan/planning-view.js";
import { runWords } from "./words.js";

const t = phrases({
  record: ["On the record", "No registro"],
  policies: ["Allowed by", "Permitida por"],
  settled: ["Settled by", "Resolvida por"],
  context: ["Context", "Contexto"],
  again: ["Planned again", "Planejada de novo"],
  same: ["The same plan comes out.", "Sai o mesmo plano."],
});

export function Rationale({ explanation }: { explanation: RunExplanation }): ReactNode {
  const { requestedBy, confirmations, reviews, reproduction, planning, context, steps } = explanation;
  const approvers = confirmations.flatMap(({ approvedBy }) => approvedBy.map(({ user }) => user));
  const rejecters = confirmations.flatMap(({ rejectedBy }) => rejectedBy?.user ?? []);
  return (
    <>
      <Card title={t.record}>
        <Pairs
          entries={[
            [runWords.requester, [requestedBy.user, ...requestedBy.roles].join(" · ")],
            [t.policies, <Names key="policies" of={steps.flatMap((step) => step.policies)} />],
            [common.approvedBy, listed(approvers) || undefined],
            [common.rejectedBy, listed(rejecters) || undefined],
            [t.settled, listed(reviews.map(({ by, reason }) => `${by.user} (${reason})`)) || undefined],
            [t.context, context !== undefined && <Value key="context" of={context} />],
            [t.again, reproduction.reproduced ? t.same : reproduction.reason],
          ]}
        />
      </Card>
      {planning && <PlanningView result={planning} />}
    </>
  );
}
