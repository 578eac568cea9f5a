import { Cell } from "../app/cell.js";
import { hrefOf, parseHash } from "../app/router.js";
import { recall, remember } from "../app/storage.js";

export interface Credential {
  key?: string | undefined;
  /** The service refused the last key. */
  refused?: boolean;
}

export const credential = new Cell<Credential>({
  key: recall("sessionStorage", "key") ?? recall("localStorage", "key"),
});

/** Unless `keep` is set, the key lasts only as long as the tab. */
export function signIn(key: string, keep: boolean): void {
  remember("sessionStorage", "key", key);
  if (keep) remember("localStorage", "key", key);
  credential.set({ key });
}

export function signOut({ refused = false } = {}): void {
  // A bad link must not make the device forget a good key.
  if (!refused || recall("localStorage", "key") === credential.get().key) remember("localStorage", "key", undefined);
  remember("sessionStorage", "key", undefined);
  credential.set({ refused });
}

/** A sign-in link carries its key in the fragment, which no server sees. It leaves the address at once. */
export function takeKeyFromAddress(): void {
  const { section, id, query } = parseHash(location.hash);
  const key = query.get("key");
  if (key === null) return;
  query.delete("key");
  history.replaceState(null, "", hrefOf(section, id, query));
  signIn(key, false);
}
