import { contentBehind } from "../../catalog/assemble.js";
import { rulesFor } from "../../catalog/tool-rules.js";
import type { Catalog } from "../../model/catalog.js";
import type { Principal } from "../../model/principal.js";
import { isToolCatalog } from "../../model/tool-call.js";
import { exposuresSince, isStillUntrusted } from "../../runs/exposure.js";
import type { Store } from "../../store/store.js";

/** A tool that the catalog says nothing of may be trusted by its code. */
const BY_DISTRUST = [false, undefined, true];

/** Whether `now` takes for outside text something that `then` did not. Nobody noted who was given that. */
export function distrustsMore(then: Catalog, now: Catalog): boolean {
  const distrust = ({ tools }: Catalog, id: string): number => BY_DISTRUST.indexOf(rulesFor(tools, id)?.untrusted);
  const stated = [...then.tools, ...now.tools].filter(({ rules }) => rules.untrusted !== undefined);
  if (stated.some(({ id }) => distrust(now, id) > distrust(then, id))) return true;
  return [...now.capabilities.keys()].some((id) => isStillUntrusted(now, id) && !isStillUntrusted(then, id));
}

/** A stored catalog, as far as trust goes. A call's has only the marks of the rest, and an earlier release's not even those. */
export function asItTrusted(recorded: Catalog, tried: Catalog, inForce: Catalog): Catalog {
  if (!isToolCatalog(recorded)) return recorded;
  const { marks } = contentBehind(recorded);
  if (marks === undefined) return inForce;
  const marked = new Set(marks.capabilities);
  const capabilities = new Map(
    [...tried.capabilities].map(([id, each]) => [id, { ...each, untrusted: marked.has(id) }]),
  );
  return { ...recorded, tools: marks.tools, capabilities };
}

/** Only a user's latest exposure to each source is dated, so nothing but "never" is sure of an earlier time. */
export async function wasNeverExposed(store: Store, principal: Principal): Promise<boolean> {
  return (await exposuresSince(store, { principal }, 0)).length === 0;
}
