import type { ListName } from "../handlers/mcp/hooks.js";
import type { Session } from "./session.js";

/** Hears when one of a client's lists may have changed. Returns the way to stop. */
export function watchLists(
  { context, principal: { tenant } }: Session,
  listener: (list: ListName) => void,
): () => void {
  return context.servers.subscribe((event) => {
    if (event.type === "changed" && (event.tenant ?? tenant) === tenant) listener(event.list);
  });
}
