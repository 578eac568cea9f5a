import { type PointerEvent, type ReactNode, useState } from "react";
import { scaleOf } from "../../graph/scale.js";
import { useWidth } from "../../ui/use-width.js";
import type { Slot } from "./period.js";

const HEIGHT = 48;
const INSET = 4;
const WIDEST_BAR = 14;

export interface Measure<Figures> {
  /** Nothing, where there was nothing to measure. */
  of(figures: Figures): number | null | undefined;
  format(value: number | null | undefined): string;
  /** A total is drawn as bars, and is zero where nothing happened. An alarm is a total that must be zero. */
  kind?: "total" | "alarm";
}

interface TrendProps<Figures> {
  name: string;
  measure: Measure<Figures>;
  /** Of the whole period. */
  whole: Figures | undefined;
  slots: readonly Slot<Figures>[];
  /** The index of the slot whose value is shown in place of the whole period's. */
  chosen: number | undefined;
}

/** One figure over time, on a scale that includes zero. Under the pointer it shows that interval's value. */
export function Trend<Figures>({ name, measure, whole, slots, chosen }: TrendProps<Figures>): ReactNode {
  const [frame, width] = useWidth();
  const [pointed, setPointed] = useState<number>();
  const { of, format, kind } = measure;
  const valueIn = (figures: Figures | undefined): number | undefined =>
    (figures && of(figures)) ?? (kind === undefined ? undefined : 0);
  const samples = slots.flatMap(({ label, figures }, index) => {
    const value = valueIn(figures);
    return value === undefined ? [] : { index, label, value };
  });
  const values = samples.map(({ value }) => value);
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const pitch = width / slots.length;
  const x = (index: number): number => (index + 0.5) * pitch;
  const y = scaleOf([least, most === least ? 1 : most], HEIGHT - INSET, INSET);

  const shown = pointed ?? chosen;
  const slot = shown === undefined ? undefined : slots[shown];
  const dots = samples.map(({ index, value }) => ({ index, x: x(index), y: y(value) }));
  const alarmTone = most === 0 ? "success" : "danger";
  function follow({ clientX, currentTarget }: PointerEvent): void {
    setPointed(Math.floor((clientX - currentTarget.getBoundingClientRect().x) / pitch));
  }

  return (
    <div className={`card trend ${kind === "alarm" ? alarmTone : "accent"}`}>
      <h3>{name}</h3>
      <p className="reading">
        <strong className={kind === "alarm" ? "key" : undefined}>{format(valueIn(slot ? slot.figures : whole))}</strong>
        {slot && <small>{slot.label}</small>}
      </p>
      <div ref={frame} onPointerMove={follow} onPointerLeave={() => setPointed(undefined)}>
        <svg
          className="plot"
          width="100%"
          height={HEIGHT}
          role="img"
          aria-label={samples.map(({ label, value }) => `${label}: ${format(value)}`).join("; ") || format(undefined)}
        >
          {slot && <rect className="cursor" x={(shown ?? 0) * pitch} width={pitch} height={HEIGHT} />}
          <line x1={0} x2={width} y1={y(0)} y2={y(0)} />
          {kind === undefined ? (
            <Line dots={dots} zero={y(0)} marked={shown} />
          ) : (
            <Bars dots={dots} zero={y(0)} width={Math.min(WIDEST_BAR, pitch * 0.7)} />
          )}
        </svg>
      </div>
      <small className="axis">
        <span>{slots[0]?.label}</span>
        <span>{slots.at(-1)?.label}</span>
      </small>
    </div>
  );
}

interface MarksProps {
  dots: readonly { index: number; x: number; y: number }[];
  zero: number;
}

function Line({ dots, zero, marked }: MarksProps & { marked: number | undefined }): ReactNode {
  const [first, last] = [dots[0], dots.at(-1)];
  if (first === undefined || last === undefined) return null;
  const points = dots.map(({ x, y }) => `${x},${y}`).join(" ");
  const mark = marked === undefined ? last : dots.find(({ index }) => index === marked);
  return (
    <>
      <polygon points={`${first.x},${zero} ${points} ${last.x},${zero}`} />
      <polyline points={points} />
      {mark && <circle cx={mark.x} cy={mark.y} r={3.5} />}
    </>
  );
}

function Bars({ dots, zero, width }: MarksProps & { width: number }): ReactNode {
  return dots.map(({ index, x, y }) => (
    <rect key={index} x={x - width / 2} y={Math.min(y, zero)} width={width} height={Math.abs(zero - y)} rx={1} />
  ));
}
