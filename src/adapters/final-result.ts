/** A tool may stream its progress. Frameworks differ in whether its result is the last value, or the one that it returns. */
export async function finalResult(given: unknown, which: "last" | "returned"): Promise<unknown> {
  if (typeof given !== "object" || given === null || !(Symbol.asyncIterator in given)) return given;
  const values = (given as AsyncIterable<unknown>)[Symbol.asyncIterator]();
  let last: unknown;
  for (let next = await values.next(); ; next = await values.next()) {
    if (next.done) return which === "last" ? last : next.value;
    last = next.value;
  }
}
