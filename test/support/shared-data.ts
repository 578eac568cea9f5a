import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The path of public test data kept beside the project. Where it is absent, says so and returns undefined. */
export function sharedPath(relative: string): string | undefined {
  const path = fileURLToPath(new URL(`../../../shared/${relative}`, import.meta.url));
  if (existsSync(path)) return path;
  console.warn(`Skipping the tests that read ../shared/${relative}: it is not here.`);
  return undefined;
}
