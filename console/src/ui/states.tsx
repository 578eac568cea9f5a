import { CircleDashed } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../../../src/client/index.js";
import type { Resource } from "../api/use-resource.js";
import { language } from "../app/preferences.js";
import { wordError } from "../text/errors.js";
import { visible } from "../text/format.js";
import { phrases } from "../text/phrases.js";
import { Button } from "./controls.js";
import { Original } from "./error-text.js";
import { Bullets } from "./lists.js";
import { Notice } from "./notice.js";

const t = phrases({
  loading: ["Loading", "Carregando"],
  retry: ["Try again", "Tentar de novo"],
  broken: ["The service could not be reached, or the page failed.", "O serviço não respondeu, ou a página falhou."],
});

export function Loading(): ReactNode {
  return (
    <div className="skeleton" role="status" aria-busy="true" aria-label={t.loading}>
      <i />
      <i />
      <i />
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <CircleDashed />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

function describe(error: unknown): { title: string; details: string[]; isTranslated: boolean } {
  if (!(error instanceof ApiError)) {
    const details = [error instanceof Error ? error.message : String(error)];
    return { title: t.broken, details, isTranslated: language.get() !== "en" };
  }
  const details = error.diagnostics.map(({ message }) => message).filter((each) => !error.message.includes(each));
  const { text, original } = wordError(error);
  if (original === undefined) return { title: text, details, isTranslated: false };
  return { title: text, details: [original, ...details], isTranslated: true };
}

/** Draws nothing when there is no error. */
export function Problem({ error, onRetry }: { error: unknown; onRetry?: () => void }): ReactNode {
  if (error === undefined) return null;
  const { title, details, isTranslated } = describe(error);
  const list = <Bullets items={details} />;
  return (
    <Notice tone="danger" title={visible(title)}>
      {isTranslated ? <Original>{list}</Original> : list}
      {onRetry && <Button onClick={onRetry}>{t.retry}</Button>}
    </Notice>
  );
}

/** A failed refresh is shown above the last answer, which stays. */
export function Loaded<Data>(props: { resource: Resource<Data>; children(data: Data): ReactNode }): ReactNode {
  const { data, error, isLoading, reload } = props.resource;
  if (data === undefined && error === undefined) return <Loading />;
  return (
    <div className="stack" aria-busy={isLoading}>
      <Problem error={error} onRetry={reload} />
      {data !== undefined && props.children(data)}
    </div>
  );
}
