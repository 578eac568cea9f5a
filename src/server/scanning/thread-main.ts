import { parentPort, workerData } from "node:worker_threads";
import { restoreCatalog } from "../../catalog/snapshot.js";
import type { Catalog } from "../../model/catalog.js";
import { RumoError } from "../../model/diagnostic.js";
import { assemble, openParts } from "../../rumo.js";
import type { ScanJob, ScanReply, ScanRequest } from "./protocol.js";
import { performScan, Scans } from "./scans.js";

let catalog: Catalog | undefined;
const { rumo, context } = assemble(await openParts({ db: workerData as string, estimates: "declared" }));
const scans = new Scans(context, () => catalog);

async function answer({ id, name, options, snapshot }: ScanJob): Promise<ScanReply> {
  try {
    if (snapshot !== undefined) catalog = restoreCatalog(snapshot);
    return { id, result: await performScan(scans, name, options) };
  } catch (error) {
    if (!(error instanceof RumoError)) return { id, failure: error };
    return { id, refusal: { kind: error.kind, ...error.toJSON() } };
  }
}

parentPort?.on("message", async (request: ScanRequest) => {
  if (request !== "close") return parentPort?.postMessage(await answer(request));
  // Scans under way fail at their next query. What they have stored stays, and the next goes on from there.
  await rumo.close();
  parentPort?.close();
});
