import { type ReactNode, useState } from "react";
import type { Run } from "../../../../src/client/index.js";
import { useMe } from "../../app/me.js";
import { visible } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { Button, Form } from "../../ui/controls.js";
import { SchemaField, valueOfText } from "../../ui/schema-field.js";

const t = phrases({
  answer: ["Your answer", "Sua resposta"],
  send: ["Send the answer", "Enviar a resposta"],
  forRequester: ["For the requester.", "Para quem fez o pedido."],
  forRole: [(role: string) => `For the role ${role}.`, (role: string) => `Para o papel ${role}.`],
});

interface QuestionProps {
  question: NonNullable<Run["questions"]>[number];
  requester: string;
  disabled: boolean;
  onAnswer(answer: unknown): void;
}

export function Question({
  question: { question, role, schema },
  requester,
  disabled,
  onAnswer,
}: QuestionProps): ReactNode {
  const me = useMe();
  // Only a courtesy: the service judges every answer.
  const isMine = role === undefined ? me.user === requester : me.roles.includes(role);
  const [text, setText] = useState("");
  return (
    <Form className="stack" onSubmit={() => onAnswer(valueOfText(schema, text))}>
      <h3>{visible(question)}</h3>
      <SchemaField required label={t.answer} schema={schema} text={text} onChange={setText} />
      <div className="row decide">
        <Button type="submit" className="primary" disabled={disabled || !isMine}>
          {t.send}
        </Button>
        <p className="muted">{role === undefined ? t.forRequester : t.forRole(role)}</p>
      </div>
    </Form>
  );
}
