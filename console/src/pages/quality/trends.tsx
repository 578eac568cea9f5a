import { type ReactNode, useId, useState } from "react";
import { phrases } from "../../text/phrases.js";
import { type PeriodName, slotsOf } from "./period.js";
import { type Measure, Trend } from "./trend.js";

const t = phrases({
  figuresOf: ["Figures of", "Números de"],
  whole: ["the whole period", "todo o período"],
});

export interface TrendGroup<Figures> {
  title: string;
  note?: string;
  measures: readonly (readonly [name: string, measure: Measure<Figures>])[];
}

/** Each measure under its name, in the language of the moment. */
export function named<Name extends string, Figures>(
  measures: Readonly<Record<Name, Measure<Figures>>>,
  names: Readonly<Record<NoInfer<Name>, string>>,
): TrendGroup<Figures>["measures"] {
  return (Object.keys(measures) as Name[]).map((name) => [names[name], measures[name]]);
}

interface TrendsProps<Figures> {
  groups: readonly TrendGroup<Figures>[];
  whole: Figures | undefined;
  series: readonly (Figures & { start: string })[];
  period: PeriodName;
}

/** One slider moves every chart to an interval, so that a keyboard or a finger can read what a pointer can. */
export function Trends<Figures>({ groups, whole, series, period }: TrendsProps<Figures>): ReactNode {
  const id = useId();
  const [chosen, setChosen] = useState<number>();
  const slots = slotsOf(series, period);
  const label = slots[chosen ?? slots.length]?.label ?? t.whole;
  return (
    <>
      <div className="row scrubber">
        <label htmlFor={id}>{t.figuresOf}</label>
        <strong aria-hidden="true">{label}</strong>
        <input
          id={id}
          type="range"
          max={slots.length}
          value={chosen ?? slots.length}
          aria-valuetext={label}
          onChange={({ target }) => setChosen(target.valueAsNumber < slots.length ? target.valueAsNumber : undefined)}
        />
      </div>
      {groups.map(({ title, note, measures }) => (
        <section key={title} className="stack tight" aria-label={title}>
          <div className="row">
            <h2>{title}</h2>
            {note && <small>{note}</small>}
          </div>
          <div className={measures.length % 5 === 0 ? "trends fives" : "trends"}>
            {measures.map(([name, measure]) => (
              <Trend key={name} name={name} measure={measure} whole={whole} slots={slots} chosen={chosen} />
            ))}
          </div>
        </section>
      ))}
    </>
  );
}
