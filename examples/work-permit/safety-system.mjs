// node safety-system.mjs [port]: serves the demo's safety system on loopback until Ctrl-C.
import { SafetySystem } from "../../dist/demo/safety-system.js";

const system = await SafetySystem.start({ port: Number(process.argv[2] ?? 0), slow: true });
console.log(`export SST_URL=${system.url}`);
