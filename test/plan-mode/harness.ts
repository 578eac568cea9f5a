import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { CatalogSource } from "../../src/catalog/load.js";
import type { Chat } from "../../src/chat/chat.js";
import type { Stop } from "../../src/chat/loop.js";
import { type ChatOptions, openChat } from "../../src/chat/open.js";
import type { ToolAnswer } from "../../src/chat/toolbox.js";
import type { Confirmation } from "../../src/model/run.js";
import { fingerprintOf } from "../../src/plan-mode/checklist.js";
import type { Rumo } from "../../src/rumo.js";
import { contextOf, openForTest } from "../support/context.js";
import type { RecordedRequest } from "../support/loopback.js";
import { type Script, type ScriptedCall, startScriptedModel, type Turn } from "../support/scripted-model.js";

export const call = (name: string, input: unknown): ScriptedCall => ({ name, input });
export const turn = (...toolCalls: ScriptedCall[]): Turn => ({ toolCalls });
export const write = (path: string, content = "x"): ScriptedCall => call("workspace_write", { path, content });
export const submit = (...steps: string[]): ScriptedCall => call("submit_plan", { summary: "The approach.", steps });
export const declare = (...tasks: string[]): ScriptedCall => call("create_task_list", { tasks });
export const taskDone = (index: number): ScriptedCall => call("update_task", { index, status: "completed" });
export const stepDone = (index: number): ScriptedCall => call("update_plan_step", { index, status: "completed" });

export interface Sent {
  model: string;
  max_tokens: number;
  messages: { role: string; content: string }[];
  tools?: { function: { name: string } }[];
}

export function sent(request: RecordedRequest | undefined): Sent {
  return request?.json as Sent;
}

export async function scriptedEnv(
  script: Script,
): Promise<{ env: Record<string, string>; requests: RecordedRequest[] }> {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.close());
  return { env: { RUMO_MODEL: "main", RUMO_MODEL_URL: model.url }, requests: model.requests };
}

export interface TestChat {
  rumo: Rumo;
  chat: Chat;
  requests: RecordedRequest[];
  answers: ToolAnswer[];
  asked: Confirmation[];
  say(text: string): Promise<Stop>;
  /** Plans the task and accepts what is proposed. */
  carryOut(task: string): Promise<Stop>;
}

type Settings = Partial<ChatOptions> & { catalog?: CatalogSource; env?: Record<string, string>; db?: string };

/** A chat in this process, whose person approves everything unless `confirm` says otherwise. */
export async function startChat(folder: string, script: Script, settings: Settings = {}): Promise<TestChat> {
  const { catalog, db = join(folder, ".rumo", "rumo.db"), env: more, ...options } = settings;
  const { env, requests } = await scriptedEnv(script);
  const rumo = await openForTest({ catalog, db, env: { ...env, ...more } });
  const answers: ToolAnswer[] = [];
  const asked: Confirmation[] = [];
  const chat = await openChat(contextOf(rumo), {
    folder,
    conversation: "default",
    maxModelCalls: 50,
    async confirm(_run, confirmation) {
      asked.push(confirmation);
      return "approve";
    },
    onEvent: (event) => event.type === "called" && answers.push(event.answer),
    ...options,
  });
  const say = (text: string): Promise<Stop> => chat.say(text).then(() => chat.advance());
  async function carryOut(task: string): Promise<Stop> {
    await chat.enterPlanMode(task);
    const stop = await chat.advance();
    if (stop.reason !== "proposed") return stop;
    await chat.accept(fingerprintOf(stop.plan));
    return chat.advance();
  }
  return { rumo, chat, requests, answers, asked, say, carryOut };
}
