import { language } from "../app/preferences.js";

type Figure = number | null | undefined;

export const NOTHING = "–";

const DURATION_UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

const RELATIVE_UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** Making a formatter costs far more than using one. */
const numberFormats = new Map<string, Intl.NumberFormat>();

export function number(value: Figure, maximumFractionDigits = 2): string {
  if (value === null || value === undefined) return NOTHING;
  const key = `${language.get()} ${maximumFractionDigits}`;
  const format = numberFormats.get(key) ?? new Intl.NumberFormat(language.get(), { maximumFractionDigits });
  numberFormats.set(key, format);
  return format.format(value);
}

export function percent(share: Figure): string {
  return share === null || share === undefined ? NOTHING : `${number(share * 100, 1)}%`;
}

export function duration(ms: Figure): string {
  if (ms === null || ms === undefined) return NOTHING;
  const [unit, size] = DURATION_UNITS.find(([, least]) => Math.abs(ms) >= least) ?? ["ms", 1];
  const amount = ms / size;
  const digits = unit === "s" || Math.abs(amount) < 1 ? 2 : Number(Math.abs(amount) < 10);
  return `${number(amount, digits)}\u00a0${unit}`;
}

export function counted(count: number, one: string, many: string): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

export function listed(names: readonly string[]): string {
  return new Intl.ListFormat(language.get()).format(names);
}

export function dateTime(time: string | number): string {
  return new Date(time).toLocaleString(language.get(), { dateStyle: "medium", timeStyle: "medium" });
}

export function relativeTime(time: string | number): string {
  const ms = new Date(time).getTime() - Date.now();
  const format = new Intl.RelativeTimeFormat(language.get(), { numeric: "auto" });
  const unit = RELATIVE_UNITS.find(([, size]) => Math.abs(ms) >= size);
  return unit === undefined ? format.format(0, "second") : format.format(Math.round(ms / unit[1]), unit[0]);
}

/** Controls, and the marks that reorder or hide text, are spelt out: an approver must see what will be sent. */
export function visible(text: string): string {
  return text.replace(/[^\P{C}\n\t]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
}

export function valueText(value: unknown): string {
  return visible(typeof value === "string" && value !== "" ? value : (JSON.stringify(value, null, 2) ?? NOTHING));
}
