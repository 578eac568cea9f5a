import { createRumo, type Rumo, type RumoOptions, type ToolNotice } from "rumo";
import { onTestFinished } from "vitest";
import type { ScriptedCall } from "../support/scripted-model.js";
import { startObedientModel } from "../ways-in/model.js";

const POLICY = `
  permit (principal, action, resource);
  @confirm permit (principal, action, resource) when { context.input has sum && context.input.sum == 50 };
  @confirm("treasury") permit (principal, action, resource) when { context.input has sum && context.input.sum >= 100 };`;

/** A sum of 50 needs the user's confirmation, and one of 100 or more that of treasury. */
export async function open(options: RumoOptions = {}): Promise<{ rumo: Rumo; modelUrl: string }> {
  const rumo = await createRumo({ catalog: { policies: [{ text: POLICY }] }, db: ":memory:", ...options });
  const model = await startObedientModel();
  onTestFinished(rumo.close);
  onTestFinished(model.close);
  return { rumo, modelUrl: model.url };
}

export function pay(sum: number, id?: string): ScriptedCall {
  return { name: "pay", input: { sum }, ...(id && { id }) };
}

export async function approve(rumo: Rumo, { runId = "", fingerprint = "" }: Partial<ToolNotice> = {}): Promise<void> {
  await rumo.approve(runId, { fingerprint, user: "rui", roles: ["treasury"] });
}
