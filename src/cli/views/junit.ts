import type { RumoError } from "../../model/diagnostic.js";
import { groupBy } from "../../model/multimap.js";
import type { CaseResult, TestReport } from "../../oversight/cases/report.js";
import { harmless, render, type Text, unicodeEscape } from "../terminal/text.js";
import { failureView } from "./cases.js";
import { errorView, shortPath } from "./diagnostics.js";

type Attributes = Readonly<Record<string, string | number | undefined>>;

/** A suite for each file. */
export function junitOfReport({ cases }: TestReport): string {
  const suites = [...groupBy(cases, ({ file }) => [shortPath(file)])].map(([name, results]) =>
    element("testsuite", { name, ...figuresOf(results) }, results.map(testCase)),
  );
  return document(figuresOf(cases), suites);
}

/** So that CI shows why nothing ran, and not an earlier run's report. */
export function junitOfError(error: RumoError): string {
  const figures = { tests: 1, failures: 0, errors: 1 };
  const cause = textElement("error", { type: error.code, message: error.message }, errorView(error));
  const reading = element("testcase", { name: "reading the files", classname: "rumo test" }, [cause]);
  return document(figures, [element("testsuite", { name: "rumo test", ...figures }, [reading])]);
}

function figuresOf(results: readonly CaseResult[]): Attributes {
  const ms = results.reduce((sum, { durationMs }) => sum + durationMs, 0);
  return {
    tests: results.length,
    failures: results.filter(({ passed }) => !passed).length,
    errors: 0,
    time: ms / 1000,
  };
}

function testCase(result: CaseResult): string {
  const { name, line, passed, durationMs, differences, problems } = result;
  const file = shortPath(result.file);
  const message = problems[0] ?? `Not as expected: ${differences.map(({ key }) => key).join(", ")}`;
  const failure = passed ? [] : [textElement("failure", { message }, failureView(result))];
  return element("testcase", { name, classname: file, file, line, time: durationMs / 1000 }, failure);
}

function document(figures: Attributes, suites: readonly string[]): string {
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", { name: "rumo test", ...figures }, suites)}\n`;
}

function element(name: string, attributes: Attributes, children: readonly string[]): string {
  const start = startOf(name, attributes);
  return children.length === 0 ? `${start}/>` : [`${start}>`, ...children, `</${name}>`].join("\n");
}

function textElement(name: string, attributes: Attributes, lines: readonly Text[]): string {
  return `${startOf(name, attributes)}>${lines.map((line) => escaped(render(line, false).trimEnd())).join("\n")}</${name}>`;
}

function startOf(name: string, attributes: Attributes): string {
  const given = Object.entries(attributes).filter(([, value]) => value !== undefined);
  return `<${name}${given.map(([key, value]) => ` ${key}="${escaped(String(value))}"`).join("")}`;
}

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML cannot hold a control character, a lone surrogate or U+FFFF even as a reference, so those are spelt out. */
function escaped(text: string): string {
  return harmless(text).replace(/[&<>"\p{Cs}\ufffe\uffff]/gu, (found) => ENTITIES[found] ?? unicodeEscape(found));
}
