const MAX_DESCRIPTION = 1000;

/** A template that renders as exactly this text, also when a value follows it. */
export function literal(text: string): string {
  return text.replaceAll("${", () => "\\${").replace(/\\$/, () => "${'\\\\'}");
}

export function factTemplate(fact: string): string {
  return `\${facts[${celString(fact)}]}`;
}

export function envTemplate(name: string): string {
  return `\${env.${name}}`;
}

export function celString(text: string): string {
  return JSON.stringify(text);
}

/** One line with no invisible characters, so that it hides nothing from a reviewer and cannot leave a comment. */
export function oneLine(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/(?![\u200c\u200d])[\p{Cf}\p{Cs}\ufffe\uffff]/gu, "")
    .trim();
}

export function descriptionOf(...candidates: unknown[]): string | undefined {
  const texts = candidates.flatMap((text) => (typeof text === "string" ? oneLine(text) : []));
  const joined = [...new Set(texts)].filter((text) => text !== "").join(" — ");
  if (joined.length <= MAX_DESCRIPTION) return joined || undefined;
  return `${oneLine(joined.slice(0, MAX_DESCRIPTION))}…`;
}
