import { BASIC_VARIABLES } from "../../handlers/child-environment.js";
import { ProcessGroup } from "../../handlers/process-group.js";
import { Refused } from "../../model/failure.js";

export const RUN_COMMAND = "workspace.run";
export const LONGEST_COMMAND_MS = 600_000;
const KEPT_CHARACTERS = 16_000;

/** Any exit status is a result: failing tests are something to read, and leave no doubt. */
export async function runInFolder(cwd: string, argv: readonly string[], ms: number): Promise<object> {
  const group = await start(cwd, argv).catch(({ code, message }: NodeJS.ErrnoException) => {
    throw new Refused(`${argv[0]} could not be started (${code ?? message}).`);
  });
  const result = { output: "", truncated: false, timedOut: false };
  const timer = setTimeout(() => {
    result.timedOut = true;
    group.kill();
  }, ms);
  for (const stream of [group.leader.stdout, group.leader.stderr]) {
    stream?.setEncoding("utf8").on("data", (chunk: string) => {
      result.truncated ||= result.output.length + chunk.length > KEPT_CHARACTERS;
      result.output = (result.output + chunk).slice(-KEPT_CHARACTERS);
    });
  }
  const { status, signal } = await group.ended;
  clearTimeout(timer);
  return { exitStatus: status, signal, ...result };
}

async function start(cwd: string, argv: readonly string[]): Promise<ProcessGroup> {
  // No key or credential of this process reaches a command through its environment.
  const env = Object.fromEntries(BASIC_VARIABLES.map((name) => [name, process.env[name]]));
  const group = new ProcessGroup(argv, { cwd, env });
  if (!group.started) await group.ended;
  return group;
}
