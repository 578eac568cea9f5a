import { randomUUID } from "node:crypto";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import * as sdk6 from "ai";
import * as sdk7 from "ai7";
import { createOpenAICompatible as createFor7 } from "openai-compatible-3";
import { awaitsApproval, catchUp, type GovernOptions, Refused, type ToolNotice } from "rumo";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import type { ScriptedCall } from "../support/scripted-model.js";
import { promptFor, toldIn } from "../ways-in/model.js";
import { approve, open, pay } from "./setup.js";

const inputSchema = z.object({ sum: z.number() });

describe.each([
  [6, sdk6, createOpenAICompatible],
  [7, sdk7 as unknown as typeof sdk6, createFor7 as unknown as typeof createOpenAICompatible],
])("AI SDK %i", (version, sdk, provider) => {
  async function agent(options: GovernOptions<"pay"> = {}, fields: object = {}) {
    const { rumo, modelUrl } = await open();
    const model = provider({ name: "scripted", baseURL: modelUrl })("scripted");
    const paid: number[] = [];
    const own = { pay: sdk.tool({ inputSchema, execute: ({ sum }) => ({ payment: paid.push(sum) }), ...fields }) };
    const tools = rumo.govern(own, options);
    const talk = async (earlier: sdk6.ModelMessage[], more: object = {}) => {
      const result = await sdk.generateText({
        model,
        tools,
        messages: earlier,
        stopWhen: [sdk.stepCountIs(5), awaitsApproval],
        ...more,
      });
      const added = (result as { responseMessages?: sdk6.ModelMessage[] }).responseMessages ?? result.response.messages;
      const notice = result.toolResults.at(-1)?.output as ToolNotice;
      return { messages: [...earlier, ...added], notice, told: result.text && toldIn(result.text) };
    };
    const ask = (steps: ScriptedCall[][], more?: object) =>
      talk([{ role: "user", content: promptFor(...steps) }], more);
    return { rumo, own, tools, paid, talk, ask };
  }

  it("writes twice for a deliberate second call", async () => {
    expect((await (await agent()).ask([[pay(1)], [pay(1)]])).told).toEqual([{ payment: 1 }, { payment: 2 }]);
  });

  it("takes the user from a run's context, and passes that on", async () => {
    const contextOf = (options: unknown) =>
      (options as Record<string, { user: string }>)[version === 6 ? "experimental_context" : "context"];
    const execute = (_: unknown, options: { rumo: { principal: object } }) => ({
      ...contextOf(options),
      by: options.rumo.principal,
    });
    const { ask } = await agent({ user: (options) => contextOf(options).user }, { execute });
    const context = { user: "eva" };
    const { told } = await ask([[pay(1)]], { experimental_context: context, toolsContext: { pay: context } });
    expect(told).toMatchObject([{ user: "eva", by: { user: "eva" } }]);
  });

  it("holds the loop for an approval from elsewhere, if onConfirm waits", async () => {
    const { rumo, ask } = await agent({
      onConfirm: async ({ runId, confirmation }) => {
        await Promise.all([rumo.wait(runId), approve(rumo, { runId, ...confirmation })]);
      },
    });
    expect((await ask([[pay(100)]])).told).toEqual([{ payment: 1 }]);
  });

  it("tells a caller with no messages to name the run, which then writes again", async () => {
    const { tools, paid } = await agent();
    await tools.pay.execute({ sum: 1 });
    const { message, runId: repeatOf } = (await tools.pay.execute({ sum: 1 })) as ToolNotice;
    expect(message).toContain("`repeatOf`");
    await tools.pay.execute({ sum: 1 }, { repeatOf });
    expect(paid).toEqual([1, 1]);
  });

  it("offers the planning tools", async () => {
    const { rumo, ask } = await agent();
    const { told } = await ask([[{ name: "rumo_list_goals", input: {} }]], { tools: rumo.planningTools() });
    expect(told).toMatchObject([{ goals: [] }]);
  });

  describe("catchUp", () => {
    it("gives an approved call's result through the tool's own view, after which a second call asks anew", async () => {
      const toModelOutput = ({ output }: { output: { payment: number } }) => ({
        type: "text",
        value: `No. ${output.payment}`,
      });
      const { rumo, tools, ask, talk } = await agent({}, { toModelOutput });
      const first = await ask([[pay(100)], [pay(100)]]);
      await approve(rumo, first.notice);
      const second = await talk(await catchUp(tools, first.messages));
      expect(second.notice.runId).not.toBe(first.notice.runId);
      await rumo.reject(String(second.notice.runId));
      expect((await talk(await catchUp(tools, second.messages))).told).toMatchObject(["No. 1", { rumo: "REJECTED" }]);
    });

    it("gives one result for two calls that waited for one run, and starts nothing however often it is used", async () => {
      const { rumo, tools, paid, ask, talk } = await agent({ tools: { pay: { repeatable: true } } });
      const { messages, notice } = await ask([[pay(100), pay(100)]]);
      await approve(rumo, notice);
      for (const _ of [1, 2])
        expect((await talk(await catchUp(tools, messages))).told).toMatchObject([
          { payment: 1 },
          { rumo: "ALREADY_DONE" },
        ]);
      expect(paid).toEqual([100]);
    });

    it("finds a call's run whatever its schema generates", async () => {
      const withId = inputSchema.extend({ id: z.string().default(() => randomUUID()) });
      const { rumo, tools, paid, ask, talk } = await agent({}, { inputSchema: withId });
      const { messages, notice } = await ask([[pay(100)]]);
      await approve(rumo, notice);
      const saved = JSON.parse(JSON.stringify(messages));
      expect((await talk(await catchUp(tools, saved))).told).toEqual([{ payment: 1 }]);
      expect(paid).toEqual([100]);
    });

    it("gives the error of an approved call that was refused", async () => {
      const { rumo, tools, ask, talk } = await agent({}, { execute: () => Promise.reject(new Refused("No funds.")) });
      const { messages, notice } = await ask([[pay(100)]]);
      await approve(rumo, notice);
      expect((await talk(await catchUp(tools, messages))).told).toEqual([expect.stringContaining("No funds.")]);
    });

    it("refuses ungoverned tools, another user's run, and a run of other input", async () => {
      const { rumo, own, tools, paid, ask } = await agent({ user: "ana" });
      const { messages } = await ask([[pay(100)]]);
      await expect(catchUp(own, messages)).rejects.toThrow("must come from rumo.govern");
      await expect(catchUp(rumo.govern(own, { user: "eva" }), messages)).rejects.toMatchObject({ kind: "notFound" });
      await expect(catchUp(rumo.govern(own, { user: "ana", scope: "other" }), messages)).rejects.toMatchObject({
        code: "NOT_THE_SAME_CALL",
      });
      await expect(catchUp(rumo.govern(own, { user: () => undefined }), messages)).rejects.toThrow("gave nothing");
      const altered = JSON.parse(JSON.stringify(messages).replace('"sum":100', '"sum":1'));
      await expect(catchUp(tools, altered)).rejects.toMatchObject({ code: "NOT_THE_SAME_CALL" });
      expect(paid).toEqual([]);
    });
  });
});
