import type { ReactNode } from "react";
import { term } from "../text/terms.js";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

const VALUES_BY_TONE: Readonly<Partial<Record<Tone, string>>> = {
  accent: "RUNNING REVIEWING SHADOW CANARY AB_TEST write dryRun",
  success: "COMPLETED ON_TRACK APPROVED IMPLEMENTED ACTIVE BETTER applied completed",
  warning:
    "AWAITING_CONFIRMATION WAITING_HUMAN PAUSED WAITING DEGRADED BLOCKED MEDIUM ROLLED_BACK irreversible diverted",
  danger: "FAILED REQUIRES_REVIEW IN_DOUBT INVALID HIGH CRITICAL WORSE inDoubt refused failed review",
};

const TONES = new Map(
  Object.entries(VALUES_BY_TONE).flatMap(([tone, values]) => values.split(" ").map((value) => [value, tone as Tone])),
);

export function toneOf(value: string): Tone {
  return TONES.get(value) ?? "neutral";
}

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

/** One of the API's enumerated values, in words and in its colour. */
export function Status({ value }: { value: string }): ReactNode {
  return <Badge tone={toneOf(value)}>{term(value)}</Badge>;
}
