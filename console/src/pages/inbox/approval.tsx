import { Check } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import type { Confirmation, Me, Run } from "../../../../src/client/index.js";
import { api } from "../../api/client.js";
import type { Action } from "../../api/use-action.js";
import { useMe } from "../../app/me.js";
import { common } from "../../text/common.js";
import { listed } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { Button } from "../../ui/controls.js";
import { Reasoned } from "../../ui/reasoned.js";

const t = phrases({
  readOnly: ["Your key cannot decide.", "Sua chave não pode decidir."],
  ownRun: [
    "You asked for this, so someone else must approve it.",
    "Você fez o pedido, então outra pessoa deve aprovar.",
  ],
  forRequester: [
    "This is for the requester, or for someone with the role approver.",
    "Isto cabe a quem fez o pedido, ou a alguém com o papel approver.",
  ],
  already: ["You have approved. It waits for the others.", "Você já aprovou. Faltam os demais."],
  needsRole: [
    (roles: string) => `Approving needs a role that you lack: ${roles}.`,
    (roles: string) => `Aprovar exige um papel que você não tem: ${roles}.`,
  ],
  consequence: [
    "These writes are not sent, and the run stops.",
    "Estas gravações não são enviadas, e a execução para.",
  ],
});

/** Only a courtesy: the service judges every approval. */
function whyNot(me: Me, run: Run, { roles, approvals }: Confirmation): string | undefined {
  if (!me.can.decide) return t.readOnly;
  if (roles.length === 0) return me.user === run.user || me.roles.includes("approver") ? undefined : t.forRequester;
  if (me.user === run.user) return t.ownRun;
  if (approvals.some(({ user }) => user === me.user)) return t.already;
  return roles.some((role) => me.roles.includes(role)) ? undefined : t.needsRole(listed(roles));
}

interface ApprovalProps {
  run: Run;
  confirmation: Confirmation;
  action: Action;
  disabled: boolean;
}

export function Approval({ run, confirmation, action, disabled }: ApprovalProps): ReactNode {
  const obstacle = whyNot(useMe(), run, confirmation);
  const { fingerprint } = confirmation;
  function approve({ detail: clicks }: MouseEvent): void {
    // A decided card shrinks, so the second half of a double click could land on the next run's button.
    if (clicks <= 1) void action.perform(() => api.approve(run.runId, { fingerprint }));
  }
  return (
    <div className="row decide">
      <Button className="primary" disabled={disabled || obstacle !== undefined} onClick={approve}>
        <Check /> {common.approve}
      </Button>
      <Reasoned
        label={common.reject}
        consequence={t.consequence}
        disabled={disabled}
        onConfirm={(reason) => action.perform(() => api.reject(run.runId, { fingerprint, reason }))}
      />
      {obstacle && <p className="muted">{obstacle}</p>}
    </div>
  );
}
