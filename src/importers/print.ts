import { dump } from "js-yaml";
import type { ImportResult } from "./imported.js";
import { oneLine } from "./text.js";

export interface Comments {
  /** The lines at the top. */
  heading: readonly string[];
  /** The lines above a capability, by its id. */
  notes?: ReadonlyMap<string, string | readonly string[]>;
}

/** The depth from which each section is written on one line. */
const FLOW_LEVELS = { services: 3, capabilities: 5, facts: 1 } as const;

export function withYaml(result: Omit<ImportResult, "yaml">, { heading, notes }: Comments): ImportResult {
  const width = Math.max(0, ...result.environment.map(({ name }) => name.length));
  const variables = result.environment.map(
    ({ name, description }) => `#   ${name.padEnd(width)}  ${oneLine(description)}`,
  );
  const lines = [
    ...heading.map((line) => `# ${oneLine(line)}`),
    "# Do not edit it: `include` it and `patch` its capabilities, so that importing again loses nothing.",
    ...(variables.length === 0 ? [] : ["#", "# It reads these environment variables:", ...variables]),
  ];
  for (const section of ["services", "capabilities", "facts"] as const) {
    const entries = result.catalog[section];
    if (entries === undefined) continue;
    lines.push("", entries.length === 0 ? `${section}: []` : `${section}:`);
    for (const entry of entries) {
      const above = section === "capabilities" ? notes?.get(entry.id ?? "") : undefined;
      for (const note of [above ?? []].flat()) lines.push(`  # ${oneLine(note)}`);
      const text = dump([entry], { noRefs: true, lineWidth: -1, flowLevel: FLOW_LEVELS[section] });
      lines.push(text.replace(/\n$/, "").replace(/(^|\n)/g, "$1  "));
    }
  }
  return { ...result, yaml: `${lines.join("\n")}\n` };
}
