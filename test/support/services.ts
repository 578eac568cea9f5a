import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

/** `.ci/run` sets this, so that a test that cannot reach what it needs fails and is not skipped. */
const REQUIRED = "RUMO_TEST_REQUIRE_SERVICES";

/** Gives back what a test file found. If that is nothing it says what is skipped, or throws where nothing may be. */
export function needed<Found>(tests: string, found: Found | undefined, reason: string): Found | undefined {
  if (found) return found;
  if (process.env[REQUIRED]) throw new Error(`${REQUIRED} is set, but the ${tests} tests cannot run: ${reason}.`);
  console.warn(`Skipping the ${tests} tests: ${reason}.`);
  return undefined;
}

export function findProgram(name: string, moreFolders: readonly string[] = []): string | undefined {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...moreFolders];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

/** A server on which tests may create and drop databases of their own. */
export function postgresUrl(): string | undefined {
  return needed("PostgreSQL", process.env.RUMO_TEST_POSTGRES, "RUMO_TEST_POSTGRES holds no URL");
}

/** A server on which tests may use task queues of their own. */
export function temporalAddress(): string | undefined {
  return needed("Temporal", process.env.RUMO_TEST_TEMPORAL, "RUMO_TEST_TEMPORAL holds no address");
}

export function giteaPath(): string | undefined {
  return needed("Gitea", findProgram("gitea"), "gitea is not on the PATH");
}

export function browserPath(): string | undefined {
  const found = process.env.RUMO_TEST_BROWSER || findProgram("chromium") || findProgram("chromium-browser");
  return needed("browser", found, "chromium is not on the PATH, and RUMO_TEST_BROWSER names no other");
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
