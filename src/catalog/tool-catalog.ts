import type { Catalog } from "../model/catalog.js";
import { assemble, contentBehind } from "./assemble.js";
import { draftAll } from "./build/aliases.js";
import { declarationsOf } from "./build/declarations.js";
import { finishDrafts } from "./build/finish.js";
import { attachGuards } from "./build/guards.js";
import { checkCapability } from "./checks/capabilities.js";
import { References } from "./checks/references.js";
import type { CapabilityDefinition } from "./definition.js";
import { invalidCatalog, rulesBehind } from "./load.js";
import { Problems } from "./problems.js";

/**
 * The catalog under which one governed tool is called: that tool alone, with the guards, policies, pools and limits of
 * `base`. Nothing of `base` is read or checked again, so a tool costs the same however many there are.
 */
export function toolCatalog(base: Catalog, tool: CapabilityDefinition): Catalog {
  const problems = new Problems();
  const document = { folder: process.cwd(), data: { capabilities: [tool] }, locate: () => undefined };
  const declarations = { ...declarationsOf([document], true, problems), ...rulesBehind(base) };
  const drafts = draftAll(declarations, problems);
  // Most guards are for other capabilities, which is no problem here.
  attachGuards(drafts, declarations, new Problems());
  finishDrafts(drafts, []);
  const references = new References(declarations, problems);
  for (const [id, entry] of declarations.capabilities) {
    checkCapability(entry, drafts.get(id), drafts, references, problems);
    if (!base.capabilities.has(id)) continue;
    problems.error("DUPLICATE_ID", entry.place, "a governed tool has its name too.", "Rename one.");
  }
  if (problems.hasErrors) throw invalidCatalog(problems.diagnostics());
  const capabilities = [...drafts.values()].map(({ capability }) => capability);
  return assemble({ ...contentBehind(base), capabilities, goals: [], templates: [], services: [], modules: {} }, []);
}
