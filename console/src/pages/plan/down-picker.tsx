import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { CapabilityView } from "../../../../src/client/index.js";
import { changeQuery } from "../../app/router.js";
import { phrases } from "../../text/phrases.js";
import { Select } from "../../ui/controls.js";

const t = phrases({
  label: ["Mark as down", "Marcar como fora do ar"],
  choose: ["Choose…", "Escolher…"],
  restore: [(id: string) => `Bring ${id} back`, (id: string) => `Restaurar ${id}`],
});

export function DownPicker(props: { capabilities: readonly CapabilityView[]; down: readonly string[] }): ReactNode {
  const { capabilities, down } = props;
  const up = capabilities.filter(({ id }) => !down.includes(id));
  return (
    <div className="stack tight">
      <Select
        label={t.label}
        value=""
        options={[["", t.choose], ...up.map(({ id }) => [id, id] as const)]}
        onChange={(id) => changeQuery({ down: [...down, id] })}
      />
      {down.length > 0 && (
        <div className="names">
          {down.map((id) => (
            <button
              key={id}
              type="button"
              className="badge danger"
              aria-label={t.restore(id)}
              onClick={() => changeQuery({ down: down.filter((other) => other !== id) })}
            >
              {id} <X />
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
