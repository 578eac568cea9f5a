import { parentPort, workerData } from "node:worker_threads";
import { RumoError } from "../../model/diagnostic.js";
import { openStore } from "../../store/open.js";
import type { Store } from "../../store/store.js";
import { commitBatch } from "./commit.js";
import type { PackedBatch } from "./packer.js";
import type { WriterPlace, WriterReply } from "./writer.js";

const { db, tenant } = workerData as WriterPlace;
let store: Store | undefined;

async function answer(batch: PackedBatch): Promise<WriterReply> {
  try {
    store ??= await openStore(db, { mustExist: true });
    return { added: await commitBatch({ store, tenant }, batch) };
  } catch (error) {
    if (!(error instanceof RumoError)) throw error;
    return { refusal: { kind: error.kind, code: error.code, message: error.message } };
  }
}

parentPort?.on("message", async (request: PackedBatch | "close") => {
  if (request !== "close") return parentPort?.postMessage(await answer(request));
  await store?.close();
  parentPort?.close();
});
