import { ChevronRight, ChevronsLeft } from "lucide-react";
import type { ReactNode } from "react";
import { changeQuery } from "../app/router.js";
import { phrases } from "../text/phrases.js";
import { Button } from "./controls.js";

const t = phrases({ newest: ["Newest", "Mais novas"], older: ["Older", "Mais antigas"] });

/** A change of filter starts again from the first page. */
export function filter(changes: Record<string, string>): void {
  changeQuery({ ...changes, cursor: undefined });
}

function turnTo(cursor: string | undefined): void {
  changeQuery({ cursor }, "push");
  window.scrollTo(0, 0);
}

/** For a list that is newest first. It draws nothing when there is only one page. */
export function Pager({ cursor, next }: { cursor: string | undefined; next: string | undefined }): ReactNode {
  if (!cursor && !next) return null;
  return (
    <div className="row centred">
      <Button disabled={!cursor} onClick={() => turnTo(undefined)}>
        <ChevronsLeft /> {t.newest}
      </Button>
      <Button disabled={!next} onClick={() => turnTo(next)}>
        {t.older} <ChevronRight />
      </Button>
    </div>
  );
}
