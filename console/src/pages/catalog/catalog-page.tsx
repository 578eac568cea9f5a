import type { ReactNode } from "react";
import { api } from "../../api/client.js";
import { useResource } from "../../api/use-resource.js";
import { changeQuery, choiceIn, useRoute } from "../../app/router.js";
import { sectionNames } from "../../app/sections.js";
import { phrases } from "../../text/phrases.js";
import { Segments } from "../../ui/controls.js";
import { Page } from "../../ui/page.js";
import { Loaded } from "../../ui/states.js";
import { CalibrationView } from "./calibration-view.js";
import { Capabilities } from "./capabilities.js";
import { Goals, Policies, Pools } from "./rules.js";

const POOL_POLL_MS = 5000;
const VIEWS = {
  capabilities: Capabilities,
  goals: Goals,
  policies: Policies,
  pools: Pools,
  calibration: CalibrationView,
};
const VIEW_NAMES = Object.keys(VIEWS) as (keyof typeof VIEWS)[];

const t = phrases({
  lead: [
    "What can be done, and under which rules. To change it, edit the catalog's files.",
    "O que pode ser feito, e sob quais regras. Para mudar, edite os arquivos do catálogo.",
  ],
  view: ["View", "Visão"],
  capabilities: ["Capabilities", "Capacidades"],
  goals: ["Goals", "Metas"],
  policies: ["Policies", "Políticas"],
  pools: ["Pools and limits", "Pools e limites"],
  calibration: ["Calibration", "Calibração"],
});

export default function CatalogPage(): ReactNode {
  const view = choiceIn(VIEW_NAMES, useRoute().query.get("view")) ?? "capabilities";
  const catalog = useResource("catalog", () => api.catalog(), view === "pools" ? POOL_POLL_MS : undefined);
  const View = VIEWS[view];
  return (
    <Page title={sectionNames.catalog} lead={t.lead}>
      <Segments
        label={t.view}
        value={view}
        options={VIEW_NAMES.map((each) => [each, t[each]])}
        onChange={(chosen) => changeQuery({ view: chosen })}
      />
      <Loaded resource={catalog}>{(loaded) => <View catalog={loaded} />}</Loaded>
    </Page>
  );
}
