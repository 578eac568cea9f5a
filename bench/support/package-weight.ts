import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

function npm(args: string[], cwd?: string): string {
  return execFileSync("npm", [...args, "--ignore-scripts"], {
    cwd,
    encoding: "utf8",
    shell: process.platform === "win32",
  });
}

/** Without the packages nested in it, which are counted on their own. */
function bytesIn(folder: string): number {
  return readdirSync(folder, { withFileTypes: true }).reduce((sum, entry) => {
    if (entry.name === "node_modules") return sum;
    return sum + (entry.isDirectory() ? bytesIn(join(folder, entry.name)) : lstatSync(join(folder, entry.name)).size);
  }, 0);
}

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

/** Packs the checkout and installs it into `folder`. No script runs, so SQLite's addon is neither fetched nor compiled. */
export function printPackageWeight(folder: string): void {
  const [packed] = JSON.parse(npm(["pack", "--json", "--pack-destination", folder]));
  writeFileSync(join(folder, "package.json"), "{}");
  npm(["install", "--no-audit", "--no-fund", "--prefer-offline", `./${packed.filename}`], folder);
  const { packages } = JSON.parse(readFileSync(join(folder, "node_modules/.package-lock.json"), "utf8"));
  const installed = Object.keys(packages)
    .map((path) => ({ name: path.replace(/^.*node_modules\//, ""), bytes: bytesIn(join(folder, path)) }))
    .sort((a, b) => b.bytes - a.bytes);
  const total = installed.reduce((sum, { bytes }) => sum + bytes, 0);
  const largest = installed.slice(0, 6).map(({ name, bytes }) => `\`${name}\` ${megabytes(bytes)}`);

  console.log("\n| Packed | Unpacked | Installed with its dependencies | Packages |\n|--:|--:|--:|--:|");
  console.log(`| ${[packed.size, packed.unpackedSize, total].map(megabytes).join(" | ")} | ${installed.length} |`);
  console.log(`\nThe largest are ${largest.join(", ")}.`);
}
