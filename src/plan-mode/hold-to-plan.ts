import type { Storage } from "../engines/storage.js";
import { isWrite } from "../model/capability.js";
import { writesOf } from "../model/plan.js";
import type { PlannedRun } from "../operations/context.js";
import { Desk } from "./desk.js";
import { barOnWrites, WriteRefusedError } from "./write-bar.js";

/** Every run passes here, however it was asked for. Returns the refusal, if it is an agent's and plan mode bars it. */
export async function holdToPlan(
  storage: Storage,
  { run, compiled: { catalog } }: PlannedRun,
  conversation: string | undefined,
): Promise<WriteRefusedError | undefined> {
  if (!run.principal.agent) return undefined;
  const bar = barOnWrites(await new Desk((await storage.memory()).store, run.principal, conversation).read());
  if (bar === undefined) return undefined;
  if (writesOf(run.plan).size > 0) return new WriteRefusedError(bar);
  // Otherwise a read that fails could be replanned into a write.
  const writes = [...catalog.capabilities.values()].filter(isWrite).map(({ id }) => id);
  run.down = [...new Set([...(run.down ?? []), ...writes])];
  return undefined;
}
