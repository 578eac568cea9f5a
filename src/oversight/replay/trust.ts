import { rulesFor } from "../../catalog/tool-rules.js";
import type { Catalog } from "../../model/catalog.js";
import { isStillUntrusted } from "../../runs/exposure.js";

/** A tool that the catalog says nothing of may be trusted by its code. */
const BY_DISTRUST = [false, undefined, true];

/** Whether `now` takes for outside text something that `then` did not. Nobody noted who was given that. */
export function distrustsMore(then: Catalog, now: Catalog): boolean {
  const distrust = ({ tools }: Catalog, id: string): number => BY_DISTRUST.indexOf(rulesFor(tools, id)?.untrusted);
  const stated = [...then.tools, ...now.tools].filter(({ rules }) => rules.untrusted !== undefined);
  if (stated.some(({ id }) => distrust(now, id) > distrust(then, id))) return true;
  return [...now.capabilities.keys()].some((id) => isStillUntrusted(now, id) && !isStillUntrusted(then, id));
}

export function asksAfterUntrusted({ policies }: Catalog): boolean {
  return policies.some(({ text }) => text.includes("afterUntrusted"));
}
