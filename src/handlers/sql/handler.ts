import type { Service } from "../../model/service.js";
import type { SqlHandler } from "../../model/sql-handler.js";
import type { Attempt } from "../attempt.js";
import { unsent } from "../call-error.js";
import { Renderer } from "../render.js";
import type { Database } from "./database.js";
import { databaseUrl } from "./url.js";

/** The databases of one invoker. `pg` loads with the first call. */
export class Databases {
  /** Tenants share no connection, even to one database. */
  readonly #byTenantAndUrl = new Map<string, Database>();
  #closed = false;

  async call(handler: SqlHandler, service: Service, attempt: Attempt): Promise<unknown> {
    const renderer = new Renderer(attempt);
    const url = databaseUrl(service, renderer, attempt);
    const [{ Database }, { runStatement }, { inquire }] = await Promise.all([
      import("./database.js"),
      import("./transaction.js"),
      import("./receipt.js"),
    ]);
    if (this.#closed) throw unsent("Rumo has been closed", "SYSTEM_ERROR");
    const { principal, mode } = attempt.call;
    const key = JSON.stringify([principal.tenant, url.href]);
    const database = this.#byTenantAndUrl.get(key) ?? new Database(url);
    this.#byTenantAndUrl.set(key, database);
    return mode === "inquiry" ? inquire(database, attempt) : runStatement(handler, database, attempt, renderer);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#byTenantAndUrl.values()].map((database) => database.close()));
    this.#byTenantAndUrl.clear();
  }
}
