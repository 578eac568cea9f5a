import type { ReactNode } from "react";
import type { Confirmation, ConfirmationWrite } from "../../../../src/client/index.js";
import { common } from "../../text/common.js";
import { counted, listed, number, visible } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { totalInWords } from "../../text/totals.js";
import { Status } from "../../ui/badge.js";
import { Bullets, Names, Pairs, Time, useFirst, Value, Values } from "../../ui/lists.js";
import { Notice } from "../../ui/notice.js";
import { BindingTotals } from "./binding-totals.js";

const t = phrases({
  reach: [
    (records: number, systems: number) =>
      `Approving writes ${counted(records, "record", "records")} in ${counted(systems, "system", "systems")}.`,
    (records: number, systems: number) =>
      `Aprovar grava ${counted(records, "registro", "registros")} em ${counted(systems, "sistema", "sistemas")}.`,
  ],
  allFinal: ["This cannot be undone.", "Isto não pode ser desfeito."],
  someFinal: [
    (count: number) => `${number(count)} of these writes cannot be undone.`,
    (count: number) => `Gravações que não podem ser desfeitas: ${number(count)}.`,
  ],
  target: ["Writes to", "Grava em"],
  through: ["Through", "Por meio de"],
  values: ["With", "Com"],
  evidence: ["On the evidence of", "Com base em"],
  noEvidence: ["No reading", "Nenhuma leitura"],
  oldest: ["Oldest reading:", "Leitura mais antiga:"],
  undo: ["Can be undone", "Pode ser desfeita"],
  dryRun: ["Dry run", "Ensaio"],
  dryRunFailed: ["The dry run failed.", "O ensaio falhou."],
  untrusted: [
    "Some of these values came from an untrusted source. Check them.",
    "Alguns destes valores vieram de uma fonte não confiável. Confira-os.",
  ],
  afterUntrusted: [
    (tools: string) => `Before it asked, the agent had read untrusted results of ${tools}.`,
    (tools: string) => `Antes de pedir, o agente leu resultados não confiáveis de ${tools}.`,
  ],
  expires: ["Expires", "Expira"],
  later: ["Confirmed separately, later", "Confirmadas à parte, depois"],
});

function isFinal(write: ConfirmationWrite): boolean {
  return write.effect === "irreversible" || write.compensation === undefined;
}

export function ConfirmationView({ confirmation }: { confirmation: Confirmation }): ReactNode {
  const { writes, blastRadius, roles, approvals, later, afterUntrusted = [] } = confirmation;
  const { shown, more } = useFirst(writes, 10);
  const finals = writes.filter(isFinal).length;
  // Said here too, since the write in question may lie beyond those that are shown.
  const hidden = writes.slice(shown.length);
  return (
    <>
      {shown.map((write) => (
        <WriteView key={write.stepId} write={write} />
      ))}
      {more}
      <BindingTotals totals={hidden.flatMap((write) => write.totals ?? [])} />
      {afterUntrusted.length > 0 && <Notice tone="warning" title={t.afterUntrusted(visible(listed(afterUntrusted)))} />}
      {hidden.some((write) => write.untrusted) && <Notice tone="warning" title={t.untrusted} />}
      {hidden.some((write) => write.dryRun?.ok === false) && <Notice tone="danger" title={t.dryRunFailed} />}
      <Notice tone={finals > 0 ? "warning" : "neutral"} title={t.reach(blastRadius.records, blastRadius.systems)}>
        {finals > 0 && <p>{finals === writes.length ? t.allFinal : t.someFinal(finals)}</p>}
      </Notice>
      <Pairs
        className="facts"
        entries={[
          [common.risk, <Status key="risk" value={confirmation.risk} />],
          [common.mustApprove, listed(roles) || undefined],
          [common.approvedBy, listed(approvals.map(({ user }) => user)) || undefined],
          [t.expires, <Time key="expires" at={confirmation.expiresAt} />],
          [t.later, later.length > 0 && <Names key="later" of={later.map((write) => write.capabilityId)} />],
        ]}
      />
    </>
  );
}

function WriteView({ write }: { write: ConfirmationWrite }): ReactNode {
  const { capabilityId, summary, resources, input, compensation = "", dryRun, totals = [] } = write;
  const otherTotals = totals.filter(({ binds }) => !binds).map(totalInWords);
  return (
    <div className="write stack tight">
      <h3>{visible(summary ?? capabilityId)}</h3>
      <BindingTotals totals={totals} />
      <Pairs
        entries={[
          [t.target, resources.length > 0 && <Names key="target" of={resources} />],
          [t.through, <Names key="through" of={[capabilityId]} />],
          [t.values, Object.keys(input).length > 0 && <Values key="values" of={input} />],
          [t.evidence, <Evidence key="evidence" reads={write.evidence} />],
          [t.undo, isFinal(write) ? common.no : `${common.yes} (${compensation})`],
          [common.totals, otherTotals.length > 0 && <Bullets key="totals" items={otherTotals} />],
          [t.dryRun, dryRun && <Value key="dryRun" of={dryRun.result} />],
        ]}
      />
      {dryRun?.ok === false && <Notice tone="danger" title={t.dryRunFailed} />}
      {write.untrusted && <Notice tone="warning" title={t.untrusted} />}
    </div>
  );
}

function Evidence({ reads }: { reads: ConfirmationWrite["evidence"] }): ReactNode {
  if (reads.length === 0) return t.noEvidence;
  const [oldest] = reads.flatMap(({ readAt }) => readAt ?? []).sort();
  return (
    <>
      <Names of={reads.map(({ capabilityId }) => capabilityId)} />
      {oldest && (
        <small className="block">
          {t.oldest} <Time at={oldest} />
        </small>
      )}
    </>
  );
}
