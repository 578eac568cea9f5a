import type { ReactNode } from "react";
import { api } from "../../api/client.js";
import { useResource } from "../../api/use-resource.js";
import { useRoute } from "../../app/router.js";
import { sectionNames } from "../../app/sections.js";
import { phrases } from "../../text/phrases.js";
import { Page } from "../../ui/page.js";
import { Empty, Loaded } from "../../ui/states.js";
import { Workbench } from "./workbench.js";

const t = phrases({
  lead: [
    "See how a goal would be reached, and why that way. Planning calls nothing.",
    "Veja como uma meta seria alcançada, e por que assim. Planejar não chama nada.",
  ],
  noGoals: ["The catalog has no goals", "O catálogo não tem metas"],
  addOne: ["Add one under goals, in rumo.yaml.", "Inclua uma em goals, no rumo.yaml."],
});

export default function PlanPage(): ReactNode {
  const { query } = useRoute();
  const catalog = useResource("catalog", () => api.catalog());
  return (
    <Page title={sectionNames.plan} lead={t.lead}>
      <Loaded resource={catalog}>
        {(view) => {
          const goal = view.goals.find(({ id }) => id === query.get("goal")) ?? view.goals[0];
          if (goal === undefined) return <Empty title={t.noGoals}>{t.addOne}</Empty>;
          return <Workbench catalog={view} goal={goal} />;
        }}
      </Loaded>
    </Page>
  );
}
