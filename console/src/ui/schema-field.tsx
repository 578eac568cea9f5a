import type { ReactNode } from "react";
import { parseJsonOrText } from "../../../src/model/json.js";
import { common } from "../text/common.js";
import { phrases } from "../text/phrases.js";
import { Field } from "./controls.js";

const t = phrases({ json: ["As JSON.", "Em JSON."], optional: ["Optional.", "Opcional."] });

interface Shape {
  type?: unknown;
  enum?: unknown;
  description?: unknown;
}

function shapeOf(schema: unknown): { types: unknown[]; choices: unknown[] | undefined; description: string } {
  const shape: Shape = typeof schema === "object" && schema !== null ? schema : {};
  const types = [shape.type ?? "string"].flat();
  const truths = types.includes("boolean") ? [true, false] : undefined;
  const description = typeof shape.description === "string" ? shape.description : "";
  return { types, choices: Array.isArray(shape.enum) ? shape.enum : truths, description };
}

/** Text that is not what the schema asks for is sent as it is, and the service says what is wrong with it. */
export function valueOfText(schema: unknown, text: string): unknown {
  const { types, choices } = shapeOf(schema);
  if (choices === undefined && types.includes("string")) return text;
  return parseJsonOrText(text);
}

function choiceText(choice: unknown): string {
  if (typeof choice === "boolean") return choice ? common.yes : common.no;
  return typeof choice === "string" ? choice : JSON.stringify(choice);
}

interface SchemaFieldProps {
  label: string;
  schema: unknown;
  required: boolean;
  sensitive?: boolean;
  text: string;
  onChange(text: string): void;
}

/** The control that suits a JSON Schema. */
export function SchemaField({ label, schema, required, sensitive, text, onChange }: SchemaFieldProps): ReactNode {
  const { types, choices, description } = shapeOf(schema);
  const isJson = choices === undefined && (types.includes("object") || types.includes("array"));
  const hint = [description, isJson && t.json, !required && t.optional].filter(Boolean).join(" ") || undefined;
  const shared = {
    required,
    value: text,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  const isNumber = types.includes("number") || types.includes("integer");

  let control = (
    <input
      {...shared}
      type={sensitive ? "password" : "text"}
      inputMode={isNumber ? "decimal" : "text"}
      autoComplete="off"
    />
  );
  if (isJson) control = <textarea {...shared} rows={3} spellCheck={false} />;
  if (choices !== undefined) {
    control = (
      <select {...shared}>
        <option value="" />
        {choices.map((choice) => (
          <option key={JSON.stringify(choice)} value={JSON.stringify(choice)}>
            {choiceText(choice)}
          </option>
        ))}
      </select>
    );
  }
  return (
    <Field label={label} hint={hint}>
      {control}
    </Field>
  );
}
