import { type ReactNode, useState } from "react";
import type { JournalEvent } from "../../../../src/client/index.js";
import type { EventData } from "../../../../src/model/events.js";
import { dateTime, duration, listed } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { useFirst, Value } from "../../ui/lists.js";
import { Card } from "../../ui/page.js";
import { Loading } from "../../ui/states.js";

const t = phrases({
  title: ["Audit trail", "Trilha de auditoria"],
  chained: [
    "Each hash covers the events before it. Values appear only as digests.",
    "Cada hash cobre os eventos anteriores. Valores aparecem só como resumos.",
  ],
  denied: [(id: string) => `${id} was denied.`, (id: string) => `${id} foi negada.`],
  deniedBy: [
    (id: string, rules: string) => `${id} was denied by ${rules}.`,
    (id: string, rules: string) => `${id} foi negada por ${rules}.`,
  ],
  paused: [(id: string) => `${id} was stopped by a pause.`, (id: string) => `${id} foi suspensa por uma pausa.`],
});

function denialOf({ capabilityId, code, rules }: EventData["STEP_DENIED"]): string {
  if (code === "PAUSED") return t.paused(capabilityId);
  return rules.length === 0 ? t.denied(capabilityId) : t.deniedBy(capabilityId, listed(rules));
}

function subjectOf(event: JournalEvent): string {
  if (event.type === "STEP_DENIED") return denialOf(event);
  if ("capabilityId" in event && event.capabilityId !== undefined) return event.capabilityId;
  if ("by" in event && typeof event.by === "object") return event.by.user;
  if (event.type === "RUN_CREATED") return event.principal.user;
  if (event.type === "RUN_WAITING") return event.status;
  if ("error" in event) return event.error.code;
  return "reason" in event ? event.reason : "";
}

export function AuditTrail({ events }: { events: readonly JournalEvent[] }): ReactNode {
  const { shown, more } = useFirst(events, 100);
  const [first] = events;
  if (first === undefined) return <Loading />;
  return (
    <Card flush title={t.title} aside={t.chained}>
      {shown.map((event) => (
        <Entry key={event.position} event={event} startedAt={first.at} />
      ))}
      {more}
    </Card>
  );
}

function Entry({ event, startedAt }: { event: JournalEvent; startedAt: number }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="event" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <small className="position">{event.position}</small>
        <code>{event.type}</code>
        <span className={event.type === "STEP_DENIED" ? "grow sentence" : "grow clipped muted"}>
          {subjectOf(event)}
        </span>
        <small title={dateTime(event.at)}>+{duration(event.at - startedAt)}</small>
        <code className="muted minor">{event.hash.slice(0, 10)}</code>
      </summary>
      {isOpen && <Value of={event} />}
    </details>
  );
}
