import type { ReactNode } from "react";
import type { TotalReport } from "../../api/oversight.js";
import { duration, number, visible } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { Badge } from "../../ui/badge.js";
import { Meter, Names, Pairs, Time, useFirst } from "../../ui/lists.js";
import { Card } from "../../ui/page.js";

type Threshold = TotalReport["thresholds"][number];

const TONES = { deny: "danger", confirm: "warning" } as const;

const t = phrases({
  of: ["Writes through", "Gravações de"],
  sum: ["Adds up", "Soma"],
  calls: ["1 for each write", "1 por gravação"],
  by: ["Kept for each", "Mantido para cada"],
  thresholds: ["Thresholds", "Limiares"],
  noThreshold: ["No rule compares it with a fixed figure.", "Nenhuma regra o compara com um valor fixo."],
  deny: ["denial", "negação"],
  confirm: ["confirmation", "confirmação"],
  reached: [(effect: string) => `At the ${effect} threshold`, (effect: string) => `No limiar de ${effect}`],
  passed: [(effect: string) => `Past the ${effect} threshold`, (effect: string) => `Além do limiar de ${effect}`],
  last: [(time: string) => `Over the last ${time}`, (time: string) => `Janela móvel de ${time}`],
  day: ["Today", "Hoje"],
  week: ["This week", "Nesta semana"],
  month: ["This month", "Neste mês"],
  tenant: ["The whole tenant", "O tenant todo"],
  sensitive: ["A sensitive value", "Um valor sensível"],
  erased: ["An erased value", "Um valor apagado"],
  unused: ["Nothing is used.", "Nada em uso."],
  clears: ["Clears", "Zera"],
});

function windowOf({ withinMs, period, timeZone }: TotalReport): string {
  if (period === undefined) return t.last(duration(withinMs));
  return timeZone === undefined ? t[period] : `${t[period]} (${timeZone})`;
}

export function TotalCard({ total, children }: { total: TotalReport; children: ReactNode }): ReactNode {
  const { id, of, sum, by, uses } = total;
  const thresholds = total.thresholds.toSorted((a, b) => a.figure - b.figure);
  const { shown, more } = useFirst(uses, 50);
  // One scale for all of its bars, so that they can be compared.
  const scale = Math.max(1, uses[0]?.used ?? 0, thresholds.at(-1)?.figure ?? 0);
  const legend = thresholds.map(({ figure, effect, rule }) => (
    <span key={`${figure} ${effect} ${rule}`} className={`block key ${TONES[effect]}`}>
      <strong>{number(figure)}</strong>: {t[effect]} <Names of={[rule]} />
    </span>
  ));
  return (
    <Card title={id} aside={windowOf(total)}>
      <Pairs
        entries={[
          [t.of, <Names key="of" of={of} />],
          [t.sum, sum === undefined ? t.calls : <code key="sum">{sum}</code>],
          [t.by, by !== undefined && <code key="by">{by}</code>],
          [t.thresholds, legend.length > 0 ? legend : t.noThreshold],
        ]}
      />
      {uses.length === 0 ? (
        <p className="muted">{t.unused}</p>
      ) : (
        <ul className="uses">
          {/* Withheld names are all alike, so only its place tells a use apart. */}
          {[...shown.entries()].map(([place, use]) => (
            <Use key={place} use={use} thresholds={thresholds} scale={scale} />
          ))}
        </ul>
      )}
      {more}
      {children}
    </Card>
  );
}

function nameOf(by: string | undefined): ReactNode {
  if (by === "[sensitive]") return <em>{t.sensitive}</em>;
  if (by === "[erased]") return <em>{t.erased}</em>;
  return by === undefined ? t.tenant : visible(by);
}

interface UseProps {
  use: TotalReport["uses"][number];
  /** The lowest first. */
  thresholds: readonly Threshold[];
  scale: number;
}

function Use({ use: { by, used, clearsAt }, thresholds, scale }: UseProps): ReactNode {
  if (used === undefined) {
    return (
      <li className="row">
        <span className="grow">{nameOf(by)}</span>
        <em>{t.sensitive}</em>
      </li>
    );
  }
  const met = thresholds.filter(({ figure }) => used >= figure);
  const gravest = met.findLast(({ effect }) => effect === "deny") ?? met.at(-1);
  const ceiling = thresholds.find(({ effect }) => effect === "deny") ?? thresholds.at(-1);
  // With nothing to measure it against, a full bar must not look like a limit.
  const calm = ceiling ? "accent" : "neutral";
  const tone = gravest ? TONES[gravest.effect] : calm;
  return (
    <li>
      <div className="row">
        <span className="grow">{nameOf(by)}</span>
        <span className="figure">
          <strong>{number(used)}</strong>
          {ceiling && <span className="muted"> / {number(ceiling.figure)}</span>}
        </span>
      </div>
      <div className="gauge">
        <Meter share={used / scale} tone={tone} />
        {thresholds.map(({ figure, effect, rule }) => (
          <i
            key={`${figure} ${effect} ${rule}`}
            className={TONES[effect]}
            style={{ left: `${Math.max(0, figure / scale) * 100}%` }}
          />
        ))}
      </div>
      <div className="row">
        {gravest && <Badge tone={tone}>{(used > gravest.figure ? t.passed : t.reached)(t[gravest.effect])}</Badge>}
        {clearsAt && (
          <small>
            {t.clears} <Time at={clearsAt} />
          </small>
        )}
      </div>
    </li>
  );
}
