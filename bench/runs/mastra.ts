import { createStep, createWorkflow } from "@mastra/core/workflows";
import { z } from "zod";
import type { Contender, Shape, Work } from "./contender.js";

/** A chain, with no storage, policy or audit. */
export function mastraChain(shape: Shape, work: Work): Contender {
  const schemas = { inputSchema: z.any(), outputSchema: z.any() };
  let workflow = createWorkflow({ id: "chain", ...schemas });
  for (const { id } of shape)
    workflow = workflow.then(createStep({ id, ...schemas, execute: () => work.step(undefined) }));
  workflow.commit();
  return {
    async run(index) {
      const result = await (await workflow.createRun()).start({ inputData: { permitId: `WP-${index}` } });
      if (result.status !== "success") throw new Error(`The workflow is ${result.status}.`);
    },
    async close() {},
  };
}
