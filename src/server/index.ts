export { reloadCatalog } from "./catalog-watcher.js";
export { createLog } from "./observe/log.js";
export type { ServerOptions } from "./options.js";
export { type Server, startServer } from "./server.js";
