import type { RunState } from "../state/run-state.js";
import { SLICE } from "./sizes.js";

/** Work on a list that yields between its slices. With one slice or none, it never does. */
export type Sliced<Result = void> = Generator<void, Result, void>;

export function isLong({ items }: RunState): boolean {
  return items !== undefined && items.length > SLICE;
}

/** `from` is the index of a slice's first entry. An empty list has one slice. */
export function* bySlice<Entry>(
  list: readonly Entry[],
  work: (slice: readonly Entry[], from: number, isLast: boolean) => void,
): Sliced {
  for (let from = 0; ; from += SLICE) {
    const isLast = from + SLICE >= list.length;
    work(from === 0 && isLast ? list : list.slice(from, from + SLICE), from, isLast);
    if (isLast) return;
    yield;
  }
}

export function eachBySlice<Entry>(list: readonly Entry[], work: (entry: Entry, index: number) => void): Sliced {
  return bySlice(list, (slice, from) => {
    for (let index = 0; index < slice.length; index++) work(slice[index] as Entry, from + index);
  });
}

export function atOnce<Result>(work: Sliced<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** JSON data as the journal gives it back, which takes half the room: no array has spare places, and no text a parent. */
export function compacted<Data>(data: Data): Data {
  return JSON.parse(JSON.stringify(data)) as Data;
}
