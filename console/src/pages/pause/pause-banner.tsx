import { CirclePause } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Pause } from "../../../../src/model/pause.js";
import { api } from "../../api/client.js";
import { mayPause, stopsEverything, usePauses } from "../../api/pauses.js";
import { useAction } from "../../api/use-action.js";
import { useMe } from "../../app/me.js";
import { hrefOf } from "../../app/router.js";
import { common } from "../../text/common.js";
import { dateTime, visible } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { Button } from "../../ui/controls.js";
import { useFirst } from "../../ui/lists.js";
import { Problem } from "../../ui/states.js";
import { scopeOf } from "./words.js";

const PAUSED_RUNS = hrefOf("runs", undefined, new URLSearchParams({ status: "PAUSED" }));

const t = phrases({
  pauses: ["Pauses", "Pausas"],
  all: ["All writes are paused", "Todas as gravações estão pausadas"],
  some: ["Some writes are paused", "Algumas gravações estão pausadas"],
  stops: [(scope: string) => `Stops ${scope}.`, (scope: string) => `Suspende ${scope}.`],
  setBy: [
    (user: string, time: string) => `Paused by ${user} on ${time}`,
    (user: string, time: string) => `Pausa de ${user}, em ${time}`,
  ],
  adminsLift: [
    "Only a person with the role admin can lift a pause.",
    "Só uma pessoa com o papel admin retira uma pausa.",
  ],
  waitingRuns: ["See the paused runs", "Ver as execuções pausadas"],
  lift: ["Lift the pause", "Retirar a pausa"],
  consequence: [
    "The writes that wait only for this pause will be sent.",
    "As gravações que só aguardam esta pausa serão enviadas.",
  ],
  unknown: [
    "Whether writes are paused could not be checked just now.",
    "Não foi possível conferir agora se há gravações pausadas.",
  ],
});

/** Its headline stays in view as the page scrolls. `onLifted` must take the focus, whose button is about to go. */
export function PauseBanner({ onLifted }: { onLifted(): void }): ReactNode {
  const { data: pauses = [], error } = usePauses();
  const me = useMe();
  const { shown, more } = useFirst(pauses, 3);
  return (
    <>
      {/* Always there, since a screen reader announces only the changes of a region that it already knows. */}
      <div className="pause-headline" aria-live="assertive">
        {pauses.length > 0 && (
          <strong>
            <CirclePause /> {pauses.some(stopsEverything) ? t.all : t.some}
          </strong>
        )}
      </div>
      {pauses.length > 0 && (
        <section className="pauses warning" aria-label={t.pauses}>
          {shown.map((pause) => (
            <PauseView key={pause.id} pause={pause} onLifted={onLifted} />
          ))}
          {more}
          <p className="row">
            {!mayPause(me) && <span>{t.adminsLift}</span>}
            <a href={PAUSED_RUNS}>{t.waitingRuns}</a>
          </p>
        </section>
      )}
      {error !== undefined && (
        <p className="pauses neutral" role="status">
          {t.unknown}
        </p>
      )}
    </>
  );
}

function PauseView({ pause, onLifted }: { pause: Pause; onLifted(): void }): ReactNode {
  const me = useMe();
  return (
    <div className="pause row">
      <div className="grow">
        <strong>{visible(pause.reason)}</strong>
        <p>{t.stops(scopeOf(pause))}</p>
        <small>
          {t.setBy(visible(pause.by), dateTime(pause.at))}
          <span className="minor">
            {" "}
            · <code>{pause.id}</code>
          </span>
        </small>
      </div>
      {mayPause(me) && <Lift id={pause.id} onLifted={onLifted} />}
    </div>
  );
}

/** It asks twice, since lifting sends writes. The focus goes to Back, so that a held Enter key lifts nothing. */
function Lift({ id, onLifted }: { id: string; onLifted(): void }): ReactNode {
  const [stage, setStage] = useState<"closed" | "open" | "left">("closed");
  const lifting = useAction(usePauses().reload);
  if (stage !== "open") {
    return (
      <Button autoFocus={stage === "left"} onClick={() => setStage("open")}>
        {t.lift}…
      </Button>
    );
  }
  return (
    <div className="reasoned stack tight">
      <p>{t.consequence}</p>
      <Problem error={lifting.error} />
      <div className="row">
        <Button
          className="destructive"
          disabled={lifting.isBusy}
          onClick={({ detail: clicks }) => clicks <= 1 && lifting.perform(() => api.unpause({ id }).then(onLifted))}
        >
          {t.lift}
        </Button>
        <Button autoFocus onClick={() => setStage("left")}>
          {common.back}
        </Button>
      </div>
    </div>
  );
}
