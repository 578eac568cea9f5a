import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { load } from "js-yaml";
import type { CatalogDefinition } from "../catalog/definition.js";
import { DEMO_CATALOG } from "./stage.js";

const PAGER_TIMEOUT_MS = 400;

const CREW_POLICY = `@id("technicians-page-crews")
permit (principal in Role::"technician", action == Action::"crew.page", resource);`;

const RELEASES_A_DAY = `@id("twenty-releases-a-day")
forbid (principal, action == Action::"permit.release", resource) when { context.totals.releases > 20 };`;

/**
 * Here the internal check is as trusted as the other, and free. That makes it a real choice, which the cheapest
 * objective or a released preference can turn. A preference never outranks confidence.
 */
const INTERNAL_CHECK = { id: "compliance.checkInternal", confidence: 0.98, cost: 0 };

/** The work permit catalog, with a daily cap and three more goals: one asks a person, one waits, and one ends in doubt. */
export function siteCatalog(): CatalogDefinition {
  const base = load(readFileSync(DEMO_CATALOG, "utf8")) as CatalogDefinition;
  const inputs = ["permitId"];
  return {
    ...base,
    pools: [{ id: "pager", capacity: 2 }],
    totals: [{ id: "releases", of: ["permit.release"], period: "day", timeZone: "UTC" }],
    policies: [...(base.policies ?? []), { text: CREW_POLICY }, { text: RELEASES_A_DAY }],
    goals: [
      ...(base.goals ?? []),
      { id: "size-crew", description: "Ask a supervisor how large a crew is needed.", inputs, achieve: ["crewSize"] },
      { id: "watch", description: "Wait until a work permit has been released.", inputs, achieve: ["seenReleased"] },
      { id: "page-crew", description: "Page a crew, through a pager that never answers.", inputs, achieve: ["paged"] },
    ],
    capabilities: [
      ...(base.capabilities ?? []).map((each) =>
        "id" in each && each.id === INTERNAL_CHECK.id ? { ...each, ...INTERNAL_CHECK } : each,
      ),
      {
        id: "crew.askSize",
        provides: ["crewSize"],
        run: {
          human: {
            question: "How many workers does ${facts.permit.id} need?",
            role: "supervisor",
            schema: { type: "integer", minimum: 1 },
          },
        },
      },
      {
        id: "permit.awaitRelease",
        provides: ["seenReleased"],
        latencyMs: 60,
        poll: { while: 'result.status != "RELEASED"', everyMs: 20_000, forMs: 86_400_000 },
        run: { http: { url: "${env.SST_URL}/permits/${facts.permitId}" } },
      },
      {
        id: "crew.page",
        requires: ["permit"],
        provides: ["paged"],
        effect: "write",
        summary: "Page the crew of ${facts.permit.id}.",
        uses: { pager: 1 },
        latencyMs: 200,
        timeoutMs: PAGER_TIMEOUT_MS,
        run: () => sleep(PAGER_TIMEOUT_MS * 2),
      },
    ],
  };
}
