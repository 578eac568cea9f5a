import { createClient } from "../../../src/client/index.js";
import { credential, signOut } from "./credential.js";

export const api = createClient({
  url: ".",
  // What a header cannot carry is no key either, and gets the service's own refusal.
  key: () => (credential.get().key ?? "").replace(/[^!-~]/g, "?"),
  async fetch(target, options) {
    const { key } = credential.get();
    const response = await fetch(target, options);
    if (response.status === 401 && key !== undefined && key === credential.get().key) signOut({ refused: true });
    return response;
  },
});
