import { resolve } from "node:path";
import type { GovernedTool } from "../calls/tool.js";
import type { CallContext } from "../calls/tool-call.js";
import { governTools } from "../calls/tool-call.js";
import { protectionOf } from "../catalog/protected-places.js";
import type { CompiledCatalog } from "../engines/compiled-catalog.js";
import { Models } from "../handlers/models/configuration.js";
import { RumoError } from "../model/diagnostic.js";
import { newFacts } from "../model/facts.js";
import type { Principal } from "../model/principal.js";
import { TOOL_INPUT_FACT } from "../model/tool-call.js";
import type { Identity } from "../operations/identity.js";
import { nameOption, principalOf } from "../operations/identity.js";
import { Desk } from "../plan-mode/desk.js";
import { judgeStep, viewStep } from "../policy/step.js";
import { figuresOf } from "../policy/totals.js";
import { toolboxFor } from "./catalog-toolbox.js";
import { Chat } from "./chat.js";
import { Transcript } from "./conversation.js";
import { type Confirm, GovernedCalls } from "./governed-calls.js";
import type { ChatEvent } from "./loop.js";
import type { WorkspaceTool } from "./workspace/catalog.js";
import { READ_FILE, workspaceTools } from "./workspace/catalog.js";
import { type AllowSecret, Folder } from "./workspace/folder.js";

export interface ChatOptions extends Omit<Identity, "agent"> {
  folder: string;
  conversation: string;
  /** Forget what is stored under that name. */
  fresh?: boolean | undefined;
  maxModelCalls: number;
  confirm: Confirm;
  /** Asks whether the model may see a file that usually holds secrets. Without it, none is read. */
  allowSecret?: AllowSecret | undefined;
  onEvent(event: ChatEvent): void;
}

function mayRead({ catalog, policy }: CompiledCatalog, principal: Principal, path: string): boolean {
  const capability = catalog.capabilities.get(READ_FILE);
  if (capability === undefined) return false;
  const facts = newFacts({ [TOOL_INPUT_FACT]: { path, offset: 0 } });
  const view = viewStep({ capability, facts, principal, now: Date.now() });
  const recalled = { afterUntrusted: false, totals: figuresOf(catalog.totals.keys(), []) };
  const { outcome, confirmations } = judgeStep(view, policy, {
    records: 1,
    reusedEvidence: false,
    untrusted: true,
    recalled,
  });
  return outcome === "allow" && confirmations.length === 0;
}

/** Governs the workspace's tools, and opens a stored conversation or a new one. */
export async function openChat(context: CallContext, options: ChatOptions): Promise<Chat> {
  const person = principalOf(options);
  const conversation = nameOption("conversation", options.conversation);
  const models = new Models(context.catalogs.inForceIfAny?.catalog, context.env, person);
  for (const role of ["executor", "planner"] as const) models.require(role, "A chat needs a model.");
  models.find("reviewer");

  const folder = new Folder(
    resolve(options.folder),
    (root) => protectionOf(root, context.catalogs.inForce.catalog, context.storage.db),
    options.allowSecret,
  );
  const reader = (): GovernedTool => bundled.find(({ tool }) => tool.name === READ_FILE)?.tool as GovernedTool;
  const bundled: WorkspaceTool[] = workspaceTools(folder, (by, path) =>
    mayRead(context.tools.catalogNow(reader()), by, path),
  );
  await context.catalogs.inForceOrEmpty();
  const tools = bundled.map(({ tool }) => tool);
  // They are the folder's, not the person's, so an approver's chat there carries out another user's change.
  governTools(context, tools, undefined);
  // A catalog that does not fit the tools is refused now, and not in the middle of a task.
  for (const tool of tools) context.tools.catalogNow(tool);

  const { store } = await context.storage.memory();
  const use = { context, principal: { ...person, agent: true }, handoff: {}, chat: conversation };
  const transcript = await Transcript.open(store, person, conversation, folder.root);
  const parts = {
    transcript,
    desk: new Desk(store, person, conversation),
    toolbox: toolboxFor(use, bundled, new GovernedCalls(use, transcript, person, options.confirm)),
    models,
    maxModelCalls: options.maxModelCalls,
    onEvent: options.onEvent,
  };
  const chat = new Chat(parts, person);
  if (options.fresh) await chat.restart(folder.root);
  if (chat.folder === folder.root) return chat;
  const message = `The conversation "${conversation}" belongs to ${chat.folder}. Name another with --conversation, or replace it with --new.`;
  throw new RumoError("invalid", "OTHER_WORKSPACE", message);
}
