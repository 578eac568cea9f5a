// Builds src/ into dist/, and console/ into dist/console. It does nothing when no source has changed.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, normalize, relative } from "node:path";
import { root, runStep } from "./process.mjs";

const dist = join(root, "dist");
const stampFile = join(dist, ".built");
const buildInfoFile = join(dist, ".tsbuildinfo");

function filesUnder(folder) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules")
    .flatMap((entry) =>
      entry.isDirectory() ? filesUnder(join(folder, entry.name)).map((file) => join(entry.name, file)) : entry.name,
    )
    .sort();
}

function digestOf(files) {
  const hash = createHash("sha256");
  for (const file of files) hash.update(`${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}

/** The package's entries, and each other file of dist/ that some code names: a thread's script, or what a test imports. */
function entriesIn(files) {
  const named = files.flatMap((file) => {
    const text = readFileSync(join(root, file), "utf8").replace(/^import type [^;]*;/gm, "");
    return [...text.matchAll(/\bdist\/([\w/-]+\.js)\b/g)].map(([, entry]) => entry);
  });
  const hasSource = (entry) => existsSync(join(root, "src", entry.replace(/js$/, "ts")));
  // Temporal's worker finds the workflow beside its own module.
  return [...new Set([...named, "engines/temporal/workflow.js"])].filter(hasSource).sort();
}

/** Checks the types, and writes the declarations. */
function declare() {
  const tsc = [join(root, "node_modules/typescript/bin/tsc"), "--incremental", "--tsBuildInfoFile", buildInfoFile];
  // An incremental build does not notice an output that was deleted.
  if (!built?.outputs.every(isInDist)) rmSync(buildInfoFile, { force: true });
  runStep(process.execPath, tsc);
}

function codeUnder(folder) {
  return filesUnder(join(root, folder))
    .filter((file) => /\.(ts|mjs)$/.test(file))
    .map((file) => join(folder, file));
}

const sources = codeUnder("src");
const entries = entriesIn(["package.json", ...sources, ...["bench", "examples", "scripts", "test"].flatMap(codeUnder)]);
const inputs = [...sources, "tsconfig.json", "package.json", "package-lock.json", "scripts/bundle.mjs"];
const stamp = () => [digestOf(inputs), ...entries].join(" ");
const isInDist = (file) => existsSync(join(dist, file));
const built = existsSync(stampFile) ? JSON.parse(readFileSync(stampFile, "utf8")) : undefined;

if (built?.stamp !== stamp() || !built.outputs.every(isInDist)) {
  console.error("Building Rumo.");
  // Until it has ended, a build counts as stale whatever the sources are.
  if (built !== undefined) writeFileSync(stampFile, JSON.stringify({ outputs: built.outputs }));
  const { bundle } = await import("./bundle.mjs");
  declare();
  let scripts = await bundle(entries);
  const written = execFileSync(process.execPath, [join(root, "scripts/write-client-routes.mjs")], { encoding: "utf8" });
  if (written.includes("changed")) scripts = await bundle(entries);
  const declarations = sources.map((file) => relative("src", file).replace(/ts$/, "d.ts"));
  const outputs = new Set([...scripts.map(normalize), ...declarations]);
  // What an earlier build left must not be shipped.
  for (const file of filesUnder(dist))
    if (!outputs.has(file) && !/^(\.|console\b)/.test(file)) rmSync(join(dist, file));
  chmodSync(join(dist, "cli/main.js"), 0o755);
  writeFileSync(stampFile, JSON.stringify({ stamp: stamp(), outputs: [...outputs] }));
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
