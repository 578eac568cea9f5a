// A process that puts load on a service: it takes a `Load` as a message, and answers with a `Tally`.
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Load, Tally } from "./load.js";

let sent = 0;

/** Whether the run completed, or was refused for its rate. Anything else ends the benchmark. */
function startRun({ url, key }: Load, agent: Agent): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const options = { method: "POST", agent, headers: { authorization: `Bearer ${key}` } };
    const outgoing = request(`${url}/v1/runs?waitMs=60000`, options, (reply) => {
      let text = "";
      reply.on("data", (chunk) => {
        text += chunk;
      });
      reply.on("end", () => {
        if (reply.statusCode === 429) resolve(false);
        else if (JSON.parse(text).status === "COMPLETED") resolve(true);
        else reject(new Error(`A run was answered with ${reply.statusCode}: ${text.slice(0, 300)}`));
      });
    });
    outgoing.on("error", reject).end(JSON.stringify({ goal: "main", input: { permitId: `${process.pid}-${sent++}` } }));
  });
}

let stopped = false;

async function apply(load: Load): Promise<Tally> {
  const agent = new Agent({ keepAlive: true });
  const latencies: number[] = [];
  const start = performance.now();
  let left = load.runs ?? Number.POSITIVE_INFINITY;
  stopped = false;
  const lane = async (): Promise<void> => {
    while (!stopped && left-- > 0 && performance.now() - start < load.ms) {
      const sentAt = performance.now();
      if (await startRun(load, agent)) latencies.push(performance.now() - sentAt);
      if (load.pauseMs) await sleep(load.pauseMs * 2 * Math.random());
    }
  };
  await Promise.all(Array.from({ length: load.connections }, lane));
  agent.destroy();
  return { latencies, ms: performance.now() - start };
}

process.on("message", async (message: Load | "stop") => {
  if (message === "stop") stopped = true;
  else process.send?.(await apply(message));
});
process.on("disconnect", () => process.exit());
