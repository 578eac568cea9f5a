import type { ReactNode } from "react";
import { useRoute } from "../app/router.js";
import { phrases } from "../text/phrases.js";
import { Field } from "./controls.js";
import { filter } from "./pager.js";

const t = phrases({ exactName: ["The exact name", "Nome exato"] });

/** `name` is the parameter of the address that holds it. */
export function NameFilter({ label, name }: { label: string; name: string }): ReactNode {
  return (
    <Field label={label}>
      <input
        type="search"
        autoCapitalize="off"
        placeholder={t.exactName}
        value={useRoute().query.get(name) ?? ""}
        onChange={(event) => filter({ [name]: event.target.value })}
      />
    </Field>
  );
}
