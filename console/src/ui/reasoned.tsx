import { type ReactNode, useState } from "react";
import { common } from "../text/common.js";
import { Button, Field, Form } from "./controls.js";

interface ReasonedProps {
  label: string;
  /** What will follow, said before it is done. */
  consequence: string;
  disabled?: boolean;
  onConfirm(reason: string | undefined): Promise<void>;
}

/** A button for a grave action. It opens into a form that asks why. */
export function Reasoned({ label, consequence, disabled, onConfirm }: ReasonedProps): ReactNode {
  const [stage, setStage] = useState<"closed" | "open" | "left">("closed");
  const [reason, setReason] = useState("");
  if (stage !== "open") {
    return (
      <Button disabled={disabled} autoFocus={stage === "left"} onClick={() => setStage("open")}>
        {label}…
      </Button>
    );
  }
  return (
    <Form
      className="reasoned stack"
      onSubmit={() => onConfirm(reason.trim() || undefined).then(() => setStage("left"))}
    >
      <Field label={common.reason} hint={consequence}>
        {/* biome-ignore lint/a11y/noAutofocus: it takes the place of the button that had the focus. */}
        <input autoFocus value={reason} onChange={(event) => setReason(event.target.value)} />
      </Field>
      <div className="row">
        <Button type="submit" className="destructive" disabled={disabled}>
          {label}
        </Button>
        <Button onClick={() => setStage("left")}>{common.back}</Button>
      </div>
    </Form>
  );
}
