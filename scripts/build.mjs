// Compiles src/ into dist/, and bundles console/ into dist/console. It does nothing when no source has changed.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { root, runStep } from "./process.mjs";

const dist = join(root, "dist");
const stampFile = join(dist, ".sources");
const buildInfoFile = join(dist, ".tsbuildinfo");

function filesUnder(folder) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();
}

function digestOf(files) {
  const hash = createHash("sha256");
  for (const file of files) hash.update(`${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}

function outputsOf(source) {
  if (!source.endsWith(".ts") || source.endsWith(".d.ts")) return [];
  return [source.replace(/ts$/, "js"), source.replace(/ts$/, "d.ts")];
}

/** tsc never deletes, and the output of a removed source must not be shipped. */
function removeOrphans(outputs) {
  for (const file of filesUnder(dist)) {
    if (file.endsWith(".d.ts") && !outputs.has(file)) {
      rmSync(join(dist, file));
      rmSync(join(dist, file.replace(/d\.ts$/, "js")), { force: true });
    }
  }
}

const sources = filesUnder(join(root, "src"));
const outputs = new Set(sources.flatMap(outputsOf));
const stamp = () => digestOf([...sources.map((file) => join("src", file)), "tsconfig.json", "package.json"]);
const isWhole = () => [...outputs].every((file) => existsSync(join(dist, file)));
const isCurrent = existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp();

if (!isCurrent || !isWhole()) {
  console.error("Building Rumo.");
  const tsc = [join(root, "node_modules/typescript/bin/tsc"), "--incremental", "--tsBuildInfoFile", buildInfoFile];
  rmSync(stampFile, { force: true });
  runStep(process.execPath, tsc);
  if (!isWhole()) {
    // An incremental build does not notice an output that was deleted.
    rmSync(buildInfoFile);
    runStep(process.execPath, tsc);
  }
  const written = execFileSync(process.execPath, [join(root, "scripts/write-client-routes.mjs")], { encoding: "utf8" });
  if (written.includes("changed")) runStep(process.execPath, tsc);
  removeOrphans(outputs);
  chmodSync(join(dist, "cli/main.js"), 0o755);
  writeFileSync(stampFile, stamp());
}

// The console also bundles the client, and the model's lists of values.
const consoleStampFile = join(dist, ".console-sources");
const consoleSources = ["console", "src/client", "src/model", "src/catalog"].flatMap((folder) =>
  filesUnder(join(root, folder)).map((file) => join(folder, file)),
);
const consoleStamp = digestOf([...consoleSources, "package.json"]);
const isConsoleCurrent = existsSync(consoleStampFile) && readFileSync(consoleStampFile, "utf8") === consoleStamp;

if (!isConsoleCurrent || !existsSync(join(dist, "console/index.html"))) {
  console.error("Building the console.");
  rmSync(consoleStampFile, { force: true });
  // Under any other NODE_ENV, React's development build would be shipped.
  const env = { ...process.env, NODE_ENV: "production" };
  runStep(process.execPath, [join(root, "node_modules/vite/bin/vite.js"), "build", "console"], { env });
  writeFileSync(consoleStampFile, consoleStamp);
}
