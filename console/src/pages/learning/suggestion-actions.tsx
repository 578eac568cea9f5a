import { Check, Rocket } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ReviewRequest } from "../../../../src/client/requests.js";
import type { ReviewStage } from "../../../../src/learning/suggestions/suggestion.js";
import { TEMPLATE_REVIEW_STAGES } from "../../../../src/model/plan-template.js";
import { api } from "../../api/client.js";
import type { Suggestion } from "../../api/learning.js";
import { useAction } from "../../api/use-action.js";
import { goTo } from "../../app/router.js";
import { common } from "../../text/common.js";
import { phrases } from "../../text/phrases.js";
import { term } from "../../text/terms.js";
import { Button } from "../../ui/controls.js";
import { Reasoned } from "../../ui/reasoned.js";
import { Problem } from "../../ui/states.js";

const t = phrases({
  start: ["Start a review", "Iniciar revisão"],
  shadow: ["Release in shadow mode", "Lançar em modo sombra"],
  export: ["Export as a task", "Exportar como tarefa"],
  stages: ["Stages that your approval passes", "Estágios que sua aprovação cobre"],
  consequence: ["It stays rejected until someone reopens it.", "Ela fica rejeitada até que alguém a reabra."],
});

export function SuggestionActions({ suggestion, onChange }: { suggestion: Suggestion; onChange(): void }): ReactNode {
  const { suggestionId: id, status, artifact } = suggestion;
  const { perform, isBusy, error } = useAction(onChange);
  const [stages, setStages] = useState<readonly ReviewStage[]>([]);
  const review = (body: ReviewRequest): Promise<void> => perform(() => api.learn.review(id, body));
  const release = (): Promise<void> => perform(async () => goTo("releases", (await api.learn.release(id)).releaseId));
  const toggle = (stage: ReviewStage): void =>
    setStages(stages.includes(stage) ? stages.filter((other) => other !== stage) : [...stages, stage]);
  const isOpen = status !== "REJECTED" && status !== "IMPLEMENTED";
  const hasStages = isOpen && artifact.kind === "template";
  const isApproved = status === "APPROVED";

  return (
    <>
      <Problem error={error} />
      {hasStages && (
        <fieldset>
          <legend>{t.stages}</legend>
          {TEMPLATE_REVIEW_STAGES.map((stage) => (
            <label key={stage} className="check">
              <input type="checkbox" checked={stages.includes(stage)} onChange={() => toggle(stage)} />
              {term(stage)}
            </label>
          ))}
        </fieldset>
      )}
      <div className="row">
        {isOpen && (!isApproved || hasStages) && (
          // The artifact is sent back, so that what is approved is what was shown, even after a new analysis.
          <Button
            className="primary"
            disabled={isBusy}
            onClick={() => review({ decision: "approve", stages, artifact })}
          >
            <Check /> {common.approve}
          </Button>
        )}
        {isOpen && (
          <Reasoned
            label={common.reject}
            consequence={t.consequence}
            disabled={isBusy}
            onConfirm={(reason) => review({ decision: "reject", reason })}
          />
        )}
        {isApproved && (
          <Button className="primary" disabled={isBusy} onClick={release}>
            <Rocket /> {artifact.kind === "task" ? t.export : t.shadow}
          </Button>
        )}
        {status !== "REVIEWING" && !isApproved && (
          <Button disabled={isBusy} onClick={() => review({ decision: "start" })}>
            {t.start}
          </Button>
        )}
      </div>
    </>
  );
}
