import { createRumo } from "../../dist/index.js";
import { type Contender, lastSteps, type Shape, type Work } from "./contender.js";

const POLICY = `
  @id("reads") permit (principal, action, resource) when { context.effect == "read" };
  @id("release") permit (principal in Role::"technician", action == Action::"release", resource);
  @id("never-on-untrusted-input") forbid (principal, action == Action::"release", resource) when { context.untrusted };
`;

/** With planning, Cedar, a guard, a resource lock, the hash chain and (on disk) fsync. */
export async function rumoContender(shape: Shape, work: Work, db: string, payload?: string): Promise<Contender> {
  const write = shape.find((step) => step.write);
  const check = write && shape.find((step) => step.after.includes(write.id));
  const capabilities = shape.map((step) => ({
    id: step.id,
    requires:
      step === check ? ["permitId"] : ["permitId", ...(payload === undefined ? [] : ["payload"]), ...step.after],
    provides: step === check ? [] : [step.id],
    effect: step.write ? ("write" as const) : ("read" as const),
    latencyMs: step.sleepMs ?? 1,
    ...(step.write ? { resource: "permit/${facts.permitId}", verify: check?.id } : {}),
    ...(step === check ? { expect: "result.ok" } : {}),
    run: () => work.step(step.sleepMs),
  }));
  const input = payload === undefined ? {} : { payload };
  const rumo = await createRumo({
    db,
    catalog: {
      capabilities,
      constraints: write ? [{ id: "decided", before: write.id, expression: `facts.${write.after[0]}.ok` }] : [],
      goals: [
        { id: "main", inputs: ["permitId", ...Object.keys(input)], achieve: write ? [write.id] : lastSteps(shape) },
      ],
      policies: [{ text: POLICY }],
    },
  });
  return {
    async run(index) {
      const run = await rumo.run("main", {
        input: { permitId: `WP-${index}`, ...input },
        user: "u1",
        roles: ["technician"],
      });
      if (run.status !== "COMPLETED") throw new Error(`The run is ${run.status}: ${run.error?.message}`);
    },
    close: () => rumo.close(),
  };
}
