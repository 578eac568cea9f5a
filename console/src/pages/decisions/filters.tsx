import type { ReactNode } from "react";
import { DECISION_KINDS } from "../../../../src/model/decision.js";
import type { DecisionFilters } from "../../api/oversight.js";
import { choiceIn, useRoute } from "../../app/router.js";
import { common } from "../../text/common.js";
import { phrases } from "../../text/phrases.js";
import { Field, Select } from "../../ui/controls.js";
import { NameFilter } from "../../ui/name-filter.js";
import { filter } from "../../ui/pager.js";
import { runWords } from "../runs/words.js";
import { verdictWords } from "./verdicts.js";

const t = phrases({
  decision: ["Decision", "Decisão"],
  approver: ["Approver", "Aprovador"],
  from: ["First day", "Primeiro dia"],
  to: ["Last day", "Último dia"],
});

/** When that day begins where the reader is, or the day so many later. What is no day is left for the service to refuse. */
function startOf(day: string | null, daysLater: number): number | string | undefined {
  if (!day) return undefined;
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return Number.isNaN(start.getTime()) ? day : start.getTime();
}

/** What the address asks of the service, for the list and the export alike. */
export function filtersIn(query: URLSearchParams): DecisionFilters {
  return {
    decision: choiceIn(DECISION_KINDS, query.get("decision")),
    requester: query.get("requester") || undefined,
    approver: query.get("approver") || undefined,
    capability: query.get("capability") || undefined,
    since: startOf(query.get("from"), 0),
    until: startOf(query.get("to"), 1),
  };
}

export function Filters(): ReactNode {
  const { query } = useRoute();
  return (
    <div className="fields sixes">
      <Select
        label={t.decision}
        value={filtersIn(query).decision ?? ""}
        options={[["", common.any], ...DECISION_KINDS.map((each) => [each, verdictWords[each]] as const)]}
        onChange={(decision) => filter({ decision })}
      />
      <NameFilter label={runWords.requester} name="requester" />
      <NameFilter label={t.approver} name="approver" />
      <NameFilter label={common.capability} name="capability" />
      {(["from", "to"] as const).map((name) => (
        <Field key={name} label={t[name]}>
          <input
            type="date"
            max="9999-12-31"
            value={query.get(name) ?? ""}
            onChange={(event) => filter({ [name]: event.target.value })}
          />
        </Field>
      ))}
    </div>
  );
}
