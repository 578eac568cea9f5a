// A process that makes one turn through a driver, prints the reply and ends.
import type { Start } from "./way-in.js";

const { driver, setting, input, scope } = JSON.parse(process.argv[2]);
const { start }: { start: Start } = await import(`./drivers/${driver}.ts`);
const agent = await start(setting);
console.log(JSON.stringify(await agent.transfer(input, scope)));
await agent.close();
