import type { ReactNode } from "react";
import type { PlanningResult } from "../../../../src/client/index.js";
import { phrases } from "../../text/phrases.js";
import { Card } from "../../ui/page.js";
import { type Column, Table } from "../../ui/table.js";

type Explanation = PlanningResult["explanation"];
type Row = Explanation["comparison"]["rows"][number];

const t = phrases({
  title: ["Alternatives", "Alternativas"],
  criterion: ["Criterion", "Critério"],
  only: ["No other plan is allowed.", "Nenhum outro plano é permitido."],
});

export function Comparison({ explanation }: { explanation: Explanation }): ReactNode {
  const { comparison, alternatives } = explanation;
  const plans = comparison.columns.map(
    (title, index): Column<Row> => ({ title, kind: "figure", cell: (row) => row.values[index] }),
  );
  return (
    <Card flush title={t.title} className="comparison">
      <Table
        rows={comparison.rows}
        keyOf={(row) => row.criterion}
        columns={[{ title: t.criterion, cell: (row) => row.criterion }, ...plans]}
      />
      {alternatives.length === 0 && <p className="padded ruled muted">{t.only}</p>}
    </Card>
  );
}
