import type { Call } from "../model/call.js";
import type { CallOutcome } from "../model/failure.js";
import type { Invocation } from "./invoker.js";

/** Makes a read once for each element, `width` at a time. The first failure stops the rest, and is the outcome. */
export function invokeForEach(
  call: Call,
  { elements, width }: NonNullable<Call["each"]>,
  invoke: (one: Call) => Invocation,
): Invocation {
  const results = new Array<unknown>(elements.length);
  const open = elements.entries();
  const inFlight = new Set<Invocation>();
  let failed: CallOutcome | undefined;
  let hasMore: true | undefined;
  const abort = (): void => {
    for (const invocation of inFlight) invocation.abort();
  };

  async function work(): Promise<void> {
    for (const [index, item] of open) {
      if (failed !== undefined) return;
      const invocation = invoke({ ...call, each: undefined, element: { item } });
      inFlight.add(invocation);
      const [outcome] = await invocation.outcomes;
      inFlight.delete(invocation);
      if (outcome?.ok) {
        results[index] = outcome.result ?? null;
        hasMore ??= outcome.hasMore;
      } else if (outcome !== undefined && failed === undefined) {
        const message = `Element ${index + 1} of ${elements.length}: ${outcome.failure.message}`;
        failed = { ok: false, failure: { ...outcome.failure, message } };
        abort();
      }
    }
  }

  const outcomes = Promise.all(Array.from({ length: width }, work)).then((): CallOutcome[] => [
    failed ?? { ok: true, result: results, hasMore },
  ]);
  return {
    outcomes,
    abort() {
      const failure = { class: "SYSTEM_ERROR", message: "The call was cancelled", transient: false } as const;
      failed ??= { ok: false, failure: { ...failure, delivery: "unknown" } };
      abort();
    },
  };
}
