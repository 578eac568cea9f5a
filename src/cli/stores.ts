import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";

/** The store of a gateway that has no catalog: its working folder is the client's choice, and may be read-only. */
export function userStore(env = process.env, platform = process.platform): string {
  return join(dataFolder(env, platform), "rumo", "rumo.db");
}

function dataFolder({ XDG_DATA_HOME, LOCALAPPDATA }: NodeJS.ProcessEnv, platform: NodeJS.Platform): string {
  if (XDG_DATA_HOME && isAbsolute(XDG_DATA_HOME)) return XDG_DATA_HOME;
  if (platform === "win32") return LOCALAPPDATA || join(homedir(), "AppData", "Local");
  return platform === "darwin" ? join(homedir(), "Library", "Application Support") : join(homedir(), ".local", "share");
}

/** The store beside the catalog. With neither a catalog nor a store here, the user's, if a gateway has made one. */
export function usualStore(catalogFile: string | undefined): string {
  const own = join(catalogFile === undefined ? "." : dirname(catalogFile), ".rumo", "rumo.db");
  return catalogFile === undefined && !existsSync(own) && existsSync(userStore()) ? userStore() : own;
}
