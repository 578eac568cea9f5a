import { dirname } from "node:path";
import { Problems } from "../../catalog/problems.js";
import { type Diagnostic, RumoError } from "../../model/diagnostic.js";
import type { Context } from "../../operations/context.js";
import { CaseChecker } from "./checking.js";
import { findTestFiles } from "./finding.js";
import { Names } from "./names.js";
import type { TestOptions } from "./operations.js";
import { placeOf, readCases } from "./reading.js";
import type { CaseResult, TestReport } from "./report.js";
import { Stage } from "./stage.js";

/** Rejects with every mistake in every file, and then runs no case. */
export async function test({ catalogs }: Context, options: TestOptions): Promise<TestReport> {
  const { files: paths = [], user, roles, tenant, agent } = options;
  const { inForce } = catalogs;
  const { catalog } = inForce;
  const { files, otherCatalogs } = findTestFiles(paths, catalog.file ? dirname(catalog.file) : process.cwd());

  const problems = new Problems();
  const names = new Names(catalog);
  const written = files.flatMap((file) => {
    const cases = readCases(file, problems).map((each) => ({
      user,
      roles: roles && [...roles],
      tenant,
      agent,
      ...each,
    }));
    CaseChecker.check(cases, names, problems);
    return cases;
  });
  const stage = new Stage(inForce);
  const staged = written.flatMap((each) => {
    try {
      return { each, compiled: stage.catalogFor(each) };
    } catch (error) {
      if (!(error instanceof RumoError)) throw error;
      for (const { code, message, hint = "" } of error.diagnostics)
        problems.error(code, placeOf(each, "tool"), message, hint);
      return [];
    }
  });
  if (problems.hasErrors) throw invalidCases(problems.diagnostics());

  const cases: CaseResult[] = [];
  for (const { each, compiled } of staged) cases.push(await stage.run(each, compiled));
  const passed = cases.filter((each) => each.passed).length;
  const gaps = await stage.coverage.gaps(catalog, names.constraints);
  return { ok: passed === cases.length, passed, failed: cases.length - passed, cases, ...gaps, otherCatalogs };
}

function invalidCases(diagnostics: readonly Diagnostic[]): RumoError {
  const [{ file, line, message } = { message: "" }, ...others] = diagnostics;
  const more = others.length === 0 ? "" : ` (and ${others.length} more)`;
  const place = line === undefined ? file : `${file}:${line}`;
  return new RumoError("invalid", "INVALID_CASES", `No case was run. ${place}: ${message}${more}`, diagnostics);
}
