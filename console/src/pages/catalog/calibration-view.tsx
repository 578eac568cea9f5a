import type { ReactNode } from "react";
import type { Calibration } from "../../../../src/worker-gates/calibration.js";
import { api } from "../../api/client.js";
import { useResource } from "../../api/use-resource.js";
import { common } from "../../text/common.js";
import { phrases } from "../../text/phrases.js";
import { Badge } from "../../ui/badge.js";
import { Meter, Names, Stats } from "../../ui/lists.js";
import { Card } from "../../ui/page.js";
import { Loaded } from "../../ui/states.js";
import { Table } from "../../ui/table.js";

const PASS_MARK = 70;
const DIMENSIONS = ["governance", "boundedness", "observability"] as const;

const t = phrases({
  title: ["Readiness for agents", "Prontidão para agentes"],
  basis: ["Scored from what the capabilities declare", "Calculada pelo que as capacidades declaram"],
  score: ["Score", "Nota"],
  governance: ["Governance", "Governança"],
  boundedness: ["Boundedness", "Contenção"],
  observability: ["Observability", "Observabilidade"],
  check: ["Check", "Verificação"],
  dimension: ["Dimension", "Dimensão"],
  passed: ["Passed", "Passou"],
  failed: ["Failed", "Falhou"],
});

function scored(score: number): ReactNode {
  return (
    <>
      {score} <small>/ 100</small>
      <Meter share={score / 100} tone={score < PASS_MARK ? "warning" : "success"} />
    </>
  );
}

function describe({ id, mend, capabilityIds = [] }: Calibration["checks"][number]): ReactNode {
  return (
    <>
      {id}
      <small className="block">
        {mend} {capabilityIds.length > 0 && <Names of={capabilityIds} />}
      </small>
    </>
  );
}

export function CalibrationView(): ReactNode {
  const calibration = useResource("calibration", () => api.request<Calibration>("GET", "/v1/agents/calibration"));
  return (
    <Loaded resource={calibration}>
      {({ score, dimensions, checks }) => (
        <Card flush title={t.title} aside={t.basis}>
          <Stats
            entries={[
              [t.score, scored(score)],
              ...DIMENSIONS.map((name) => [t[name], scored(dimensions[name])] as const),
            ]}
          />
          <Table
            rows={checks}
            keyOf={({ id }) => id}
            columns={[
              { title: t.check, kind: "prose", cell: describe },
              {
                title: common.status,
                cell: ({ passed }) => (
                  <Badge tone={passed ? "success" : "warning"}>{passed ? t.passed : t.failed}</Badge>
                ),
              },
              { title: t.dimension, kind: "minor", cell: ({ dimension }) => t[dimension] },
            ]}
          />
        </Card>
      )}
    </Loaded>
  );
}
