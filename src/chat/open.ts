import { resolve } from "node:path";
import { INPUT_FACT } from "../calls/tool-capability.js";
import { protectionOf } from "../catalog/protected-places.js";
import type { CompiledCatalog } from "../engines/compiled-catalog.js";
import { Models } from "../handlers/models/configuration.js";
import { RumoError } from "../model/diagnostic.js";
import { newFacts } from "../model/facts.js";
import type { Principal } from "../model/principal.js";
import { nameOption, principalOf } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import type { Identity } from "../operations/options.js";
import { Desk } from "../plan-mode/desk.js";
import { judgeStep, viewStep } from "../policy/step.js";
import { toolboxFor } from "./catalog-toolbox.js";
import { Chat } from "./chat.js";
import { Transcript } from "./conversation.js";
import { type Confirm, GovernedCalls } from "./governed-calls.js";
import type { ChatEvent } from "./loop.js";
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
  const facts = newFacts({ [INPUT_FACT]: { path, offset: 0 } });
  const view = viewStep({ capability, facts, principal, now: Date.now() });
  const { outcome, confirmations } = judgeStep(view, policy, { records: 1, reusedEvidence: false, untrusted: true });
  return outcome === "allow" && confirmations.length === 0;
}

/** Adds the workspace's capabilities to the catalog, and opens a stored conversation or a new one. */
export async function openChat(workspace: Workspace, options: ChatOptions): Promise<Chat> {
  const person = principalOf(options);
  const conversation = nameOption("conversation", options.conversation);
  const models = new Models(workspace.compiledIfAny?.catalog, workspace.options.env ?? process.env, person);
  for (const role of ["executor", "planner"] as const) models.require(role, "A chat needs a model.");
  models.find("reviewer");

  const folder = new Folder(
    resolve(options.folder),
    (root) => protectionOf(root, workspace.compiled.catalog, workspace.db),
    options.allowSecret,
  );
  const bundled = workspaceTools(folder, (by, path) => mayRead(workspace.compiled, by, path));
  await workspace.addTools(bundled.map(({ capability }) => capability));

  const { store } = await workspace.memory();
  const context = { workspace, principal: { ...person, agent: true }, handoff: {}, conversation };
  const parts = {
    transcript: await Transcript.open(store, person, conversation, folder.root),
    desk: new Desk(store, person, conversation),
    toolbox: toolboxFor(context, bundled, new GovernedCalls(context, person, options.confirm)),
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
