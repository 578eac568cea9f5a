import type { Declarations } from "../build/declarations.js";
import { isGlob, matchesGlob } from "../glob.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import { checkSnippets, templatesAt } from "../snippet.js";
import type { References } from "./references.js";

export function checkOrganisation(declarations: Declarations, references: References, problems: Problems): void {
  for (const { value: agent, place } of declarations.agents.values()) {
    references.checkAll("agents", agent.fallback, place, "fallback");
    references.check("services", agent.service, at(place, "service"));
  }
  for (const { value: tenant, place } of declarations.tenants.values()) {
    checkSnippets(templatesAt(tenant.env, ["env"], ["env"]), place, problems);
    for (const id of Object.keys(tenant.agentVersions)) references.check("agents", id, at(place, "agentVersions", id));
    for (const key of ["prefer", "exclude"] as const) {
      for (const [index, pattern] of tenant[key].entries()) {
        if (!isGlob(pattern)) {
          references.check("capabilities", pattern, at(place, key, index));
        } else if (![...declarations.capabilities.keys()].some((id) => matchesGlob(pattern, id))) {
          const hint = problems.suggest(pattern, declarations.capabilities.keys());
          problems.warn("MATCHES_NOTHING", at(place, key, index), `${key}: "${pattern}" matches no capability.`, hint);
        }
      }
    }
  }
}
