import { createRequire } from "node:module";

const { version } = createRequire(import.meta.url)("../../../package.json") as { version: string };

/** How Rumo introduces itself, as a client and as a server. */
export const RUMO = { name: "rumo", version };
