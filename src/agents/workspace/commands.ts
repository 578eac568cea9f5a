import { killGroup, startGroup, tieGroup } from "../../handlers/process-group.js";
import { Refused } from "../../model/failure.js";

export const RUN_COMMAND = "workspace.run";
export const LONGEST_COMMAND_MS = 600_000;
const KEPT_CHARACTERS = 16_000;
/** No key or credential of this process reaches a command through its environment. */
const PASSED_ON = ["PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR", "TEMP", "SystemRoot"];

/** Any exit status is a result: failing tests are something to read, and leave no doubt. */
export function runInFolder(cwd: string, argv: readonly string[], ms: number): Promise<object> {
  const env = Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]]));
  const child = startGroup(argv, { cwd, env });
  return new Promise((resolve, reject) => {
    child.on("error", ({ code }: NodeJS.ErrnoException) => {
      reject(new Refused(`${argv[0]} could not be started (${code}).`));
    });
    if (child.pid === undefined) return;
    tieGroup(child);
    const result = { output: "", truncated: false, timedOut: false };
    const timer = setTimeout(() => {
      result.timedOut = true;
      killGroup(child);
    }, ms);
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding("utf8").on("data", (chunk: string) => {
        result.truncated ||= result.output.length + chunk.length > KEPT_CHARACTERS;
        result.output = (result.output + chunk).slice(-KEPT_CHARACTERS);
      });
    }
    child.on("close", (exitStatus, signal) => {
      clearTimeout(timer);
      resolve({ exitStatus, signal, ...result });
    });
  });
}
