import { isWrite } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import type { Plan } from "../model/plan.js";
import type { Workspace } from "../operations/context.js";
import type { NewRun } from "../runtime/machine.js";
import { Desk } from "./desk.js";
import { barOnWrites, WriteRefusedError } from "./write-bar.js";

/** Names the conversation whose plan binds a run. It is a symbol, so no request from outside can choose one. */
export const CONVERSATION = Symbol("conversation");

export interface InConversation {
  [CONVERSATION]?: string | undefined;
}

function mayWrite({ steps, each }: Plan): boolean {
  return steps.some(isWrite) || [each?.item, each?.otherwise].some((plan) => plan !== undefined && mayWrite(plan));
}

/** Every run of an agent passes here, however it was asked for. Returns the refusal, if plan mode bars it. */
export async function holdToPlan(
  workspace: Workspace,
  catalog: Catalog,
  run: NewRun,
  options: InConversation,
): Promise<WriteRefusedError | undefined> {
  const { store } = await workspace.memory();
  const bar = barOnWrites(await new Desk(store, run.principal, options[CONVERSATION]).read());
  if (bar === undefined) return undefined;
  if (mayWrite(run.plan)) return new WriteRefusedError(bar);
  // Otherwise a read that fails could be replanned into a write.
  const writes = [...catalog.capabilities.values()].filter(isWrite).map(({ id }) => id);
  run.down = [...new Set([...(run.down ?? []), ...writes])];
  return undefined;
}
