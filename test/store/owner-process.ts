// A process that opens a store, starts a run, locks a resource of the same name, and stays.
import { openStore } from "../../src/store/open.js";
import { started } from "./writer.js";

const [location = "", runId = ""] = process.argv.slice(2);
const run = await started(await openStore(location), runId);
await run.lock([runId]);
process.on("message", async () => process.send?.((await run.append()).outcome));
process.send?.("ready");
