import { packageVersion } from "../../model/package-version.js";

/** How Rumo introduces itself, as a client and as a server. */
export const RUMO = { name: "rumo", version: packageVersion() };
