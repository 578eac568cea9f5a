import { DBOS } from "@dbos-inc/dbos-sdk";
import type { Contender, Shape, Work } from "./contender.js";

/** As shipped: each step's result is one commit. Steps that follow the same steps run side by side. */
export async function dbosContender(shape: Shape, work: Work, url: string): Promise<Contender> {
  const stages = new Map<string, Shape>();
  for (const step of shape) stages.set(step.after.join(), [...(stages.get(step.after.join()) ?? []), step]);
  const workflow = DBOS.registerWorkflow(
    async (_permitId: string) => {
      for (const steps of stages.values())
        await Promise.all(steps.map(({ id, sleepMs }) => DBOS.runStep(() => work.step(sleepMs), { name: id })));
    },
    { name: "main" },
  );
  DBOS.setConfig({ name: "bench", systemDatabaseUrl: url, runAdminServer: false, logLevel: "error" });
  await DBOS.launch();
  return { run: (index) => workflow(`WP-${index}`), close: () => DBOS.shutdown() };
}
