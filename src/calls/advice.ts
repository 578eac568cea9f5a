import type { ToolNotice } from "./notice.js";

/** What a notice ends with, by its kind. How to get a result, or to write again, differs between the ways in. */
export type Advice = Partial<Record<ToolNotice["rumo"], string>>;

export const GOES_ON = {
  AWAITING_CONFIRMATION: "It is carried out when it is approved.",
  RUNNING: "It will end by itself.",
} as const;

const ASK_AGAIN = "The same call made again then returns its result.";

export const NAME_THE_RUN = "Only if it is meant to happen once more, make the call with this run's id as `repeatOf`.";

/** For a tool in this process. The next call of a `repeatable` one is a new write, and no way to its result. */
export function usualAdvice({
  hasMessages,
  repeatable,
}: {
  hasMessages: boolean;
  repeatable?: boolean | undefined;
}): Advice {
  const then = repeatable ? "" : ` ${ASK_AGAIN}`;
  return {
    AWAITING_CONFIRMATION: GOES_ON.AWAITING_CONFIRMATION + then,
    RUNNING: GOES_ON.RUNNING + then,
    ALREADY_DONE: hasMessages ? "Call again only if it is meant to happen once more." : NAME_THE_RUN,
  };
}

export function advised(notice: ToolNotice, advice: Advice): ToolNotice {
  const next = advice[notice.rumo];
  return next === undefined ? notice : { ...notice, message: `${notice.message} ${next}` };
}
