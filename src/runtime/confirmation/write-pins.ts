import type { Catalog } from "../../model/catalog.js";
import { sha256 } from "../../model/digest.js";
import type { Session } from "../session.js";

const known = new WeakMap<Catalog, Map<string, string>>();

/** A digest of the rules that an approval of this write rests on. Absent if the catalog has lost its capability. */
export function writePins(session: Session, capabilityId: string): string | undefined {
  const { catalog } = session.world;
  const capability = catalog.capabilities.get(capabilityId);
  if (capability === undefined) return undefined;

  const policies = catalog.digests.policies(session.state.principal.tenant);
  const byWrite = known.get(catalog) ?? new Map<string, string>();
  known.set(catalog, byWrite);
  let pins = byWrite.get(policies + capabilityId);
  if (pins === undefined) {
    const { digests, versions } = catalog;
    const undo = capability.compensation && digests.capability(capability.compensation);
    const rules = [digests.capability(capabilityId), undo, policies, versions.knowledge, versions.agent];
    pins = sha256(JSON.stringify(rules)).slice(0, 32);
    byWrite.set(policies + capabilityId, pins);
  }
  return pins;
}
