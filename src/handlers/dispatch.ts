import type { Catalog } from "../model/catalog.js";
import type { Handler } from "../model/handler.js";
import { callAgent } from "./agent/handler.js";
import type { Attempt } from "./attempt.js";
import { unsent } from "./call-error.js";
import { runCommand } from "./command.js";
import { evaluateExpr } from "./expr.js";
import { callFunction } from "./function.js";
import { callHttp } from "./http/handler.js";
import { Transport } from "./http/transport.js";
import { McpServers } from "./mcp/handler.js";
import { Models } from "./models/configuration.js";
import { ModuleLoader, type ModuleReference } from "./module.js";
import { Services } from "./services/services.js";
import { Databases } from "./sql/handler.js";
import { type CallTool, callNamedTool } from "./tool.js";

/**
 * Hands an attempt to its kind of handler, and owns what those keep between calls.
 *
 * A kind returns the result or a promise of it, and throws a `CallError`. It calls `attempt.markSent()` just
 * before anything leaves, and stops when `attempt.signal` aborts. The invoker does the rest: the time-out,
 * scrubbing, and splitting a batch's reply.
 */
export class Dispatcher {
  readonly #transport = new Transport();
  readonly #catalog: Catalog;
  readonly #db: string | undefined;
  readonly #callTool: CallTool | undefined;
  readonly #mcp = new McpServers();
  readonly #databases = new Databases();
  readonly #modules: ModuleLoader;
  readonly #services: Services;

  constructor(catalog: Catalog, db: string | undefined, callTool: CallTool | undefined) {
    this.#callTool = callTool;
    this.#db = db;
    this.#catalog = catalog;
    this.#modules = new ModuleLoader(catalog);
    this.#services = new Services(catalog, this.#transport, this.#modules);
  }

  perform(handler: Handler, attempt: Attempt): unknown {
    switch (handler.kind) {
      case "function":
        return callFunction(handler.call, attempt);
      case "expr":
        return evaluateExpr(handler.expression, attempt);
      case "module":
        return this.#callModule(handler, attempt);
      case "command":
        return runCommand(handler, attempt, { catalog: this.#catalog, db: this.#db });
      case "http":
        return callHttp(handler, attempt, this.#transport, this.#services);
      case "llm":
        return import("./llm/handler.js").then(({ callLlm }) =>
          callLlm(handler, attempt, new Models(this.#catalog, attempt.processEnv, attempt.call.principal)),
        );
      case "agent":
        return callAgent(handler, attempt, {
          catalog: this.#catalog,
          transport: this.#transport,
          services: this.#services,
        });
      case "worker":
        return import("./worker/handler.js").then(({ runWorker }) =>
          runWorker(handler, attempt, { catalog: this.#catalog, db: this.#db }),
        );
      case "mcp":
        return this.#mcp.call(handler, attempt);
      case "tool":
        return callNamedTool(handler, attempt, this.#callTool);
      case "sql":
        return this.#databases.call(handler, this.#services.get(handler.service), attempt);
      default:
        throw unsent(`A ${handler.kind} handler cannot be called`, "SYSTEM_ERROR");
    }
  }

  async close(): Promise<void> {
    this.#services.close();
    this.#transport.close();
    await Promise.all([this.#mcp.close(), this.#databases.close()]);
  }

  #callModule(reference: ModuleReference, attempt: Attempt): unknown {
    const loaded = this.#modules.loaded(reference);
    if (loaded !== undefined) return callFunction(loaded, attempt);
    return this.#modules.load(reference).then((handler) => callFunction(handler, attempt));
  }
}
