import { z } from "zod";
import { RumoError } from "../../model/diagnostic.js";
import { plainWords } from "../events/words.js";

const name = z.string().min(1).max(512);

/**
 * Everything that learning can release. It is closed: each kind only names things that the catalog
 * already has, and no field can hold a policy, a guard, a limit, a handler or a schema.
 */
export const artifactSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("trigger"),
    phrase: name.refine((phrase) => plainWords(phrase) !== "", "It must hold a word."),
    goal: name,
  }),
  z.strictObject({ kind: z.literal("template"), goal: name, steps: z.array(name).min(1).max(200) }),
  z.strictObject({ kind: z.literal("preference"), goal: name, fact: name, capability: name }),
  z.strictObject({ kind: z.literal("task"), title: name, body: z.string().max(10_000) }),
]);

export type Artifact = z.infer<typeof artifactSchema>;

export function parseArtifact(data: unknown): Artifact {
  const parsed = artifactSchema.safeParse(data);
  if (parsed.success) return parsed.data;
  const diagnostics = parsed.error.issues.map(({ path, message }) => ({
    code: "INVALID_ARTIFACT",
    message,
    path: path.join("."),
  }));
  const problems = diagnostics.map(({ path, message }) => (path === "" ? message : `${path}: ${message}`)).join("; ");
  const message = `An artifact is a trigger, a template, a preference or a task, and nothing else. ${problems}`;
  throw new RumoError("invalid", "INVALID_ARTIFACT", message, diagnostics);
}
