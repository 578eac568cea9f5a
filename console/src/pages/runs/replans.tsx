import type { ReactNode } from "react";
import type { JournalEvent } from "../../../../src/client/index.js";
import { counted, duration } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { term } from "../../text/terms.js";
import { Time, useFirst } from "../../ui/lists.js";
import { Card } from "../../ui/page.js";
import { runWords } from "./words.js";

const t = phrases({
  plannedIn: [(time: string) => `planned in ${time}`, (time: string) => `planejado em ${time}`],
  same: ["The same steps, planned afresh.", "As mesmas etapas, planejadas de novo."],
  kept: [
    (count: number) => `${counted(count, "unfinished step carries", "unfinished steps carry")} on.`,
    (count: number) => `${counted(count, "etapa inacabada continua", "etapas inacabadas continuam")}.`,
  ],
});

export function Replans({ events }: { events: readonly JournalEvent[] }): ReactNode {
  const changes = events.filter((event) => event.type === "PLAN_REPLANNED" || event.type === "BRANCH_TAKEN");
  const { shown, more } = useFirst(changes, 10);
  if (changes.length === 0) return null;
  return (
    <Card title={runWords.replans}>
      {shown.map(({ position, at, reason, item, planningMs, kept, changedSteps: { removed, added } }) => (
        <div key={position} className="stack tight">
          <div className="row">
            <h3>{item === undefined ? term(reason) : `#${item}: ${term(reason)}`}</h3>
            <small>
              <Time at={at} /> · {t.plannedIn(duration(planningMs))}
            </small>
          </div>
          <div className="difference">
            {removed.map((id) => (
              <del key={id} className="danger">
                − {id}
              </del>
            ))}
            {added.map((id) => (
              <ins key={id} className="success">
                + {id}
              </ins>
            ))}
            {removed.length + added.length === 0 && <span>{t.same}</span>}
          </div>
          {kept.length > 0 && <small>{t.kept(kept.length)}</small>}
        </div>
      ))}
      {more}
    </Card>
  );
}
