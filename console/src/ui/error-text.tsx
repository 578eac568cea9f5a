import type { ReactNode } from "react";
import { type CodedError, wordError } from "../text/errors.js";
import { visible } from "../text/format.js";
import { phrases } from "../text/phrases.js";

const t = phrases({ original: ["Details", "Detalhes, em inglês"] });

/** The service's own words behind a translation. Draws nothing when there are none. */
export function Original({ children }: { children: ReactNode }): ReactNode {
  if (!children) return null;
  return (
    <details className="original">
      <summary>{t.original}</summary>
      <div lang="en">{children}</div>
    </details>
  );
}

/** The error of a run, a step or an item, in the reader's language. */
export function ErrorText({ error, item }: { error: CodedError; item?: number | undefined }): ReactNode {
  const { text, original } = wordError(error);
  return (
    <div className="error-text">
      {visible(item === undefined ? text : `#${item}: ${text}`)}
      <Original>{original && visible(original)}</Original>
    </div>
  );
}
