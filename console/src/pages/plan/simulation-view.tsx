import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { Simulation } from "../../../../src/client/index.js";
import { common } from "../../text/common.js";
import { wordError } from "../../text/errors.js";
import { listed, number, visible } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { Status } from "../../ui/badge.js";
import { IconButton } from "../../ui/controls.js";
import { ErrorText } from "../../ui/error-text.js";
import { Bullets, Stats, Value } from "../../ui/lists.js";
import { Notice } from "../../ui/notice.js";
import { Card } from "../../ui/page.js";
import { Table } from "../../ui/table.js";

const t = phrases({
  title: ["SIMULATION: nothing was written", "SIMULAÇÃO: nada foi gravado"],
  close: ["Close the simulation", "Fechar a simulação"],
  WOULD_PROCEED: ["It would proceed.", "Seguiria em frente."],
  WOULD_ASK: ["It would ask a person first.", "Perguntaria antes a uma pessoa."],
  WOULD_FAIL: ["It would fail.", "Falharia."],
  WOULD_NEED_REVIEW: ["It would need a review.", "Precisaria de revisão."],
  NO_PLAN: ["There is no plan.", "Não há plano."],
  records: ["Records it would write", "Registros que gravaria"],
  irreversible: ["Irreversible writes", "Gravações irreversíveis"],
  confirmers: ["Would confirm", "Quem confirmaria"],
  outcome: ["In the simulation", "Na simulação"],
});

const TONES = {
  WOULD_PROCEED: "success",
  WOULD_ASK: "accent",
  WOULD_FAIL: "danger",
  WOULD_NEED_REVIEW: "warning",
  NO_PLAN: "warning",
} as const;

function describe({ capabilityId, item, summary, result }: Simulation["steps"][number]): ReactNode {
  return (
    <>
      {item === undefined ? capabilityId : `${capabilityId} #${item}`}
      <small className="block">
        {visible(summary ?? "")} {result !== undefined && <Value of={result} />}
      </small>
    </>
  );
}

export function SimulationView({ simulation, onClose }: { simulation: Simulation; onClose(): void }): ReactNode {
  const { verdict, error, impact, roles, steps, items = [] } = simulation;
  const refusals = items.flatMap((item) => (item.error ? `#${item.item}: ${wordError(item.error).text}` : []));
  const close = (
    <IconButton label={t.close} onClick={onClose}>
      <X />
    </IconButton>
  );
  return (
    <Card flush className="simulation" title={t.title} aside={close}>
      <div className="padded">
        <Notice tone={TONES[verdict]} title={t[verdict]}>
          {error && <ErrorText error={error} />}
          <Bullets items={refusals} />
        </Notice>
      </div>
      <Stats
        entries={[
          [t.records, number(impact.records)],
          [t.irreversible, number(impact.irreversible)],
          [t.confirmers, listed(roles) || undefined],
        ]}
      />
      <Table
        rows={steps}
        keyOf={(step) => step.id}
        columns={[
          { title: common.step, kind: "prose", cell: describe },
          { title: t.outcome, cell: (step) => <Status value={step.outcome} /> },
        ]}
      />
    </Card>
  );
}
