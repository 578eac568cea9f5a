import { useRef, useState } from "react";

export interface Action {
  isBusy: boolean;
  error: unknown;
  /** Does nothing while an earlier one is under way, so a double click acts once. */
  perform(work: () => Promise<unknown>): Promise<void>;
}

/** `afterwards` runs after a refusal too, since that usually means that the page is out of date. */
export function useAction(afterwards?: () => void): Action {
  const [state, setState] = useState<{ isBusy: boolean; error?: unknown }>({ isBusy: false });
  const underWay = useRef(false);

  async function perform(work: () => Promise<unknown>): Promise<void> {
    if (underWay.current) return;
    underWay.current = true;
    setState({ isBusy: true });
    try {
      await work();
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error });
    }
    underWay.current = false;
    afterwards?.();
  }

  return { isBusy: state.isBusy, error: state.error, perform };
}
