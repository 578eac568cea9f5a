import { buffer } from "node:stream/consumers";
import { RumoError } from "../../model/diagnostic.js";

/** Hands a plan's text to `use`. An error that points at a line is given the file's name. */
export async function withPlanFile<Result>(file: string, use: (text: string) => Promise<Result>): Promise<Result> {
  const text = await readPlanFile(file);
  try {
    return await use(text);
  } catch (error) {
    if (!(error instanceof RumoError) || !error.diagnostics.some((one) => one.line !== undefined && !one.file))
      throw error;
    const diagnostics = error.diagnostics.map((diagnostic) => ({ file, ...diagnostic }));
    throw new RumoError(error.kind, error.code, error.message, diagnostics);
  }
}

async function readPlanFile(file: string): Promise<string> {
  const { readText, textOfFile } = await import("../../catalog/reading/text.js");
  const { Unreadable } = await import("../../catalog/reading/unreadable.js");
  try {
    return file === "-" ? textOfFile(await buffer(process.stdin)) : readText(file);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const { code, message, position } = error;
    throw new RumoError("invalid", code, message, [{ code, message, file, ...position }]);
  }
}
