import { decodeValue, encodeValue } from "../../model/codec.js";
import type { Action } from "../../runtime/actions/action.js";
import type { RunKey, Store } from "../../store/store.js";

/** Actions that one process leaves for the owner of a run. */
export interface Mail {
  ids: string[];
  actions: Action[];
}

export function post(store: Store, run: RunKey, action: Action): Promise<string> {
  return store.post(run, encodeValue(action));
}

export async function readMail(store: Store, run: RunKey): Promise<Mail> {
  const requests = await store.requests(run);
  return { ids: requests.map(({ id }) => id), actions: requests.map(({ body }) => decodeValue(body) as Action) };
}
