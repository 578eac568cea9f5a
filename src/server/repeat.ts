/** Does `job` again and again, `ms` after each time ends. Returns the way to stop, which waits for the last. */
export function repeat(
  ms: number,
  job: () => Promise<unknown>,
  onError: (error: unknown) => void,
): () => Promise<void> {
  let stopped = false;
  let working: Promise<unknown> | undefined;
  const timer = setTimeout(() => {
    working = job()
      .catch(onError)
      .finally(() => stopped || timer.refresh());
  }, ms).unref();
  return async () => {
    stopped = true;
    clearTimeout(timer);
    await working;
  };
}
