import { type ReactNode, useState } from "react";
import { ApiError, type Run } from "../../../../src/client/index.js";
import { api } from "../../api/client.js";
import { coversConfirmation, usePauses } from "../../api/pauses.js";
import { useAction } from "../../api/use-action.js";
import { useMe } from "../../app/me.js";
import { language } from "../../app/preferences.js";
import { phrases } from "../../text/phrases.js";
import { changeInPortuguese } from "../../text/sentences.js";
import { Button } from "../../ui/controls.js";
import { Bullets, useFirst } from "../../ui/lists.js";
import { Notice } from "../../ui/notice.js";
import { Problem } from "../../ui/states.js";
import { Approval } from "./approval.js";
import { ConfirmationView } from "./confirmation-view.js";
import { Question } from "./question.js";
import { Review } from "./review.js";

const t = phrases({
  stale: ["The confirmation that you were reading went stale.", "A confirmação que você lia ficou obsoleta."],
  replaces: ["This replaces a confirmation that went stale.", "Esta substitui uma confirmação que ficou obsoleta."],
  another: ["The run now asks for another confirmation.", "A execução agora pede outra confirmação."],
  changed: ["What changed:", "O que mudou:"],
  corrects: [
    "An earlier call got an error. Approve only if it changed nothing.",
    "Uma chamada anterior recebeu um erro. Aprove só se ela não alterou nada.",
  ],
  tooLate: ["Your decision came too late, and was not applied.", "Sua decisão chegou tarde, e não foi aplicada."],
  paused: ["A pause covers these writes.", "Uma pausa abrange estas gravações."],
  kept: [
    "An approval is kept, and the writes wait until the pause is lifted.",
    "A aprovação é mantida, e as gravações aguardam até a pausa ser retirada.",
  ],
  acknowledge: ["I have read the new one", "Já li a nova"],
});

function isStale(error: unknown): boolean {
  return (
    error instanceof ApiError && ["STALE_CONFIRMATION", "CONFIRMATION_EXPIRED", "STALE_REVIEW"].includes(error.code)
  );
}

function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}

/** It takes the focus, since on a phone it may lie a screen above the button that was pressed. */
function Refusal({ error }: { error: unknown }): ReactNode {
  return (
    <div ref={takeFocus} tabIndex={-1} className="refusal">
      {isStale(error) ? <Notice tone="danger" title={t.tooLate} /> : <Problem error={error} />}
    </div>
  );
}

/** All that a run asks of people. It must stay mounted while the run is shown, to know what its reader has seen. */
export function Decisions({ run, onChange }: { run: Run; onChange(): void }): ReactNode {
  const { runId, confirmation, questions = [], reviews = [] } = run;
  const { can } = useMe();
  const action = useAction(onChange);
  const shownQuestions = useFirst(questions, 10);
  const shownReviews = useFirst(reviews, 10);
  // A confirmation that changes on screen cannot be approved until its reader says that they have seen that.
  const [read, setRead] = useState(confirmation?.fingerprint);
  if (read === undefined && confirmation !== undefined) setRead(confirmation.fingerprint);
  const isUnread = confirmation !== undefined && confirmation.fingerprint !== read;
  const changes = confirmation?.changes ?? [];
  const unreadTitle = changes.length > 0 ? t.stale : t.another;
  const isPaused = usePauses().data?.some((pause) => coversConfirmation(pause, run));
  const disabled = action.isBusy || !can.decide;

  return (
    <>
      {action.error !== undefined && <Refusal error={action.error} />}
      {confirmation && (isUnread || changes.length > 0) && (
        <Notice tone="warning" title={isUnread ? unreadTitle : t.replaces}>
          {changes.length > 0 && <p>{t.changed}</p>}
          <Bullets items={language.get() === "en" ? changes : changes.map(changeInPortuguese)} />
          {isUnread && <Button onClick={() => setRead(confirmation.fingerprint)}>{t.acknowledge}</Button>}
        </Notice>
      )}
      {confirmation?.corrects && (
        <Notice tone="warning" title={t.corrects}>
          <Bullets items={confirmation.corrects.map(({ runId: earlier, error }) => error ?? earlier)} />
        </Notice>
      )}
      {confirmation && (
        <>
          <ConfirmationView confirmation={confirmation} />
          {isPaused && (
            <Notice tone="warning" title={t.paused}>
              <p>{t.kept}</p>
            </Notice>
          )}
          <Approval run={run} confirmation={confirmation} action={action} disabled={disabled || isUnread} />
        </>
      )}
      {shownQuestions.shown.map((question) => (
        <Question
          key={question.stepId}
          question={question}
          requester={run.user}
          disabled={disabled}
          onAnswer={(answer) => action.perform(() => api.answer(runId, { answer, step: question.stepId }))}
        />
      ))}
      {shownQuestions.more}
      {shownReviews.shown.map((review) => (
        <Review
          // What was typed for one review must not be sent for the next.
          key={review.fingerprint}
          review={review}
          capabilityId={run.steps.find(({ id }) => id === review.stepId)?.capabilityId}
          isInDoubt={run.writes.some(({ stepId, outcome }) => stepId === review.stepId && outcome === "inDoubt")}
          disabled={disabled}
          onSettle={(settlement) => action.perform(() => api.settle(runId, settlement))}
        />
      ))}
      {shownReviews.more}
    </>
  );
}
