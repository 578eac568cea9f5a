// Writes the client's table of routes from the built operations. The client runs in browsers, which could not load those.
// It prints "changed" if the table differs from the one that is there.
import { readFileSync, writeFileSync } from "node:fs";
import { operationsByName } from "../dist/operations/operation.js";
import { OPERATIONS } from "../dist/rumo.js";

const file = new URL("../src/client/routes.ts", import.meta.url);
const rows = operationsByName(OPERATIONS).flatMap(([name, { args, http }]) => {
  const route = http && { method: http.method.toUpperCase(), path: http.path, args, headers: http.headers };
  return route === undefined ? [] : [`  ${JSON.stringify(name)}: ${JSON.stringify(route)},\n`];
});
const text = `// The build writes this file from the declarations of the operations. Do not edit it.
import type { RemoteRoute } from "./remote.js";

// biome-ignore format: one line for each operation
export const ROUTES: Readonly<Record<string, RemoteRoute>> = {
${rows.join("")}};
`;
if (readFileSync(file, "utf8").replaceAll("\r\n", "\n") !== text) {
  writeFileSync(file, text);
  console.log("changed");
}
