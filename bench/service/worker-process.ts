// A Temporal worker in a process of its own. It takes its options as a message, and says when it is ready.
import { startWorker } from "../../dist/server/cluster/worker.js";
import { Work } from "../runs/contender.js";
import { benchCatalog } from "./catalog.js";

process.once("message", async (options: { db: string; temporal: { address: string; taskQueue: string } }) => {
  const worker = await startWorker({ ...options, catalog: benchCatalog(new Work()) });
  process.once("disconnect", () => worker.close().then(() => process.exit()));
  process.send?.("ready");
});
