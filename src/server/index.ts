export { createLog } from "./observe/log.js";
export type { ServerOptions } from "./options.js";
export { reloadCatalog } from "./reload-catalog.js";
export { type Server, startServer } from "./server.js";
