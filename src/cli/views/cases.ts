import { groupBy } from "../../model/multimap.js";
import type { CaseResult, Difference, TestReport } from "../../oversight/cases/report.js";
import { count } from "../terminal/figures.js";
import { toJson } from "../terminal/json.js";
import { bullet, capped, indent, section, table } from "../terminal/layout.js";
import { bold, cyan, dim, green, red, type Text, yellow } from "../terminal/text.js";
import { shortPath } from "./diagnostics.js";

const MOST_LINES = 20;
const LONGEST_VALUE = 1000;
/** Their values are names, which read best as the file has them. */
const NAME_KEYS = ["status", "roles", "writes", "plan", "constraintId", "policyId", "code", "firstWriteAt"];

export function casesView(report: TestReport, width: number): Text[] {
  const { unreached, neverRefused, otherCatalogs, passed, failed } = report;
  const listed = (heading: string, names: readonly string[]): Text[] =>
    section(heading, names.length === 0 ? [] : bullet(names.join(", "), width, yellow("!")));
  const files = [...groupBy(report.cases, ({ file }) => [file])].flatMap(([file, cases]) =>
    section(shortPath(file), cases.flatMap(caseView)),
  );
  return [
    ...files.slice(1),
    ...listed("Guards that no case reached", unreached.guards),
    ...listed("Guards that no case made refuse", neverRefused),
    ...listed("Policies that no case reached", unreached.policies),
    ...listed("Not searched, for having their own catalog", otherCatalogs.map(shortPath)),
    "",
    failed === 0
      ? [green("✓ "), `${count(passed, "case")} passed.`]
      : [red("✗ "), bold(`${count(failed, "case")} failed`), `, ${passed} passed.`],
  ];
}

function caseView(result: CaseResult): Text[] {
  if (result.passed) return [[green("✓ "), result.name], ...indent(result.warnings.map((warning) => yellow(warning)))];
  const place = cyan(`${shortPath(result.file)}:${result.line}`);
  return [[red("✗ "), bold(result.name), "  ", place], ...indent(failureView(result), 4)];
}

export function failureView({ differences, problems, warnings, notes }: CaseResult): Text[] {
  return [
    ...capped(differences, MOST_LINES, (shown) => table(shown.flatMap(differenceRows))),
    ...capped(problems, MOST_LINES, (shown) => shown),
    ...warnings.map((warning) => yellow(warning)),
    ...notes.map((note) => dim(note)),
  ];
}

function differenceRows({ key, expected, actual }: Difference): Text[][] {
  const shown = (value: unknown): string => {
    if (value === undefined) return "none";
    const names = (): string => (Array.isArray(value) ? `[${value.join(", ")}]` : String(value));
    const text = NAME_KEYS.includes(key) ? names() : toJson(value);
    return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}… (see --json)` : text;
  };
  return [
    [key, dim("expected"), green(shown(expected))],
    ["", dim("but got"), red(shown(actual))],
  ];
}
