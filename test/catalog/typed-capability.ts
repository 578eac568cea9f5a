// A test compiles this file: each @ts-expect-error fails it if the line below is accepted.
import { z } from "zod";
import { capability } from "../../src/catalog/capability.js";
import type { CatalogDefinition } from "../../src/catalog/definition.js";

const input = z.object({ permitId: z.string(), note: z.string().optional(), copies: z.int().default(1) });
const output = z.object({ permit: z.object({ id: z.string() }) });

export const getPermit = capability({
  id: "permit.get",
  effect: "read",
  input,
  output,
  run: async ({ permitId, copies }, { signal }) => {
    signal.throwIfAborted();
    return { permit: { id: permitId.repeat(copies) } };
  },
});

export const definition: CatalogDefinition = {
  capabilities: [
    getPermit,
    capability({ id: "http", input, run: { http: { url: "http://localhost" } } }),
    capability({
      id: "batch",
      input,
      batch: { maxSize: 2, run: (inputs) => inputs.map((one) => one.permitId.length) },
    }),
    capability({ id: "untyped", requires: ["x"], run: ({ x }) => x }),
    { id: "plain", requires: ["x"] as const, risk: "high", run: ({ x }, { idempotencyKey }) => [x, idempotencyKey] },
    { id: "narrowed", run: ({ x }: { x: string }) => x.length },
    // @ts-expect-error The input has no such fact.
    capability({ id: "a", input, run: ({ permit }) => permit }),
    // @ts-expect-error The result does not match the output.
    capability({ id: "b", input, output, run: () => ({ permit: { id: 1 } }) }),
    // @ts-expect-error There is no such key.
    capability({ id: "c", requirs: [] }),
    // @ts-expect-error There is no such effect.
    { id: "d", effect: "erase" },
  ],
};
