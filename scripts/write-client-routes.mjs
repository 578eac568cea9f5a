// Writes the client's table of routes from the built operations. The client runs in browsers, which could not load those.
// It prints "changed" if the table differs from the one that is there.
import { readFileSync, writeFileSync } from "node:fs";
import { remoteRoutesOf } from "../dist/operations/operation.js";
import { OPERATIONS } from "../dist/rumo.js";

const file = new URL("../src/client/routes.ts", import.meta.url);
const rows = Object.entries(remoteRoutesOf(OPERATIONS)).map(
  ([name, route]) => `  "${name}": ${JSON.stringify(route)},\n`,
);
const text = `// The build writes this file from the declarations of the operations. Do not edit it.
import type { RemoteRoute } from "../operations/operation.js";

// biome-ignore format: one line for each operation
export const ROUTES: Readonly<Record<string, RemoteRoute>> = {
${rows.join("")}};
`;
if (readFileSync(file, "utf8").replaceAll("\r\n", "\n") !== text) {
  writeFileSync(file, text);
  console.log("changed");
}
