const OWN_TAGS = /<(?=\s*\/?\s*(?:system-reminder|tool-data))/gi;

/** Text that cannot open or close one of Rumo's tags. Inside JSON, it still parses to the same value. */
export function inert(text: string): string {
  return text.replace(OWN_TAGS, "\\u003c");
}

export function asReminder(lines: readonly string[]): string {
  return `<system-reminder>\n${inert(lines.join("\n"))}\n</system-reminder>`;
}

export function asData(text: string): string {
  return `<tool-data>\n${inert(text)}\n</tool-data>`;
}
