import { refusalOfTenant, requireListedTenant, tenantEnv } from "../../handlers/environment.js";
import { RumoError } from "../../model/diagnostic.js";
import type { Principal } from "../../model/principal.js";
import type { Context } from "../../operations/context.js";
import { type ResolvedServer, resolveServer } from "./resolved-server.js";
import type { Roots } from "./roots.js";
import type { ServerTool } from "./server-tool.js";
import type { ServerEvent, Upstream } from "./upstream.js";
import { within } from "./within.js";

export type Means = Pick<Context, "catalogs" | "storage" | "env">;
export type ServerListener = (event: ServerEvent) => void;

/** Within the time that clients give a server to start. */
const LONGEST_START_MS = 25_000;
/** How long servers that are up are held back by one that has yet to answer. */
const STRAGGLER_MS = 5000;

/** The tools of the catalog's `servers`. Each server starts when it is first needed, once for each tenant. */
export class ServerTools {
  readonly #upstreams = new Map<string, Upstream>();
  readonly #retired: Upstream[] = [];
  readonly #listeners = new Set<ServerListener>();
  readonly #waits = new WeakMap<Upstream, Promise<void>>();
  #client: { servers?: readonly ResolvedServer[]; roots?: Roots | undefined } = {};
  #Upstream: typeof Upstream | undefined;
  #closed = false;

  constructor(private readonly means: Means) {
    means.catalogs.onChange(() => {
      this.#retireUnwanted();
      this.#tell({ type: "changed", list: "tools" });
    });
  }

  /** The tool of that name, prefix included. Nothing if no server has it; it rejects if one that may have it is down. */
  async find(name: string, principal: Principal): Promise<ServerTool | undefined> {
    const candidates = await this.started(principal, name);
    const named = (): ServerTool[] =>
      candidates.flatMap(({ tools = [] }) => tools.filter((tool) => tool.name === name));
    const unlisted = (): Upstream[] => candidates.filter(({ tools }) => tools === undefined);
    const failed = named().length === 0 ? unlisted().filter(({ link }) => link.problem !== undefined) : [];
    if (failed.length > 0) await within(STRAGGLER_MS, Promise.all(failed.map(({ link }) => link.refresh())));

    const [tool, namesake] = named();
    if (tool !== undefined && namesake !== undefined) throw sameName(name, tool.serverId, namesake.serverId);
    await tool?.revive();
    if (tool !== undefined || unlisted().length === 0) return tool;
    const causes = unlisted().map(({ link }) => link.whyNotUp());
    throw new RumoError("unavailable", "MCP_SERVER_FAILED", `The tool ${name} cannot be reached. ${causes.join(" ")}`);
  }

  /** The principal's servers, or those that may have that tool, once each has had its time to list its tools. */
  async started(principal: Principal, toolName?: string): Promise<Upstream[]> {
    await this.means.catalogs.inForceOrEmpty();
    const wanted = this.#serversOf(principal).filter(({ prefix = "" }) => toolName?.startsWith(prefix) ?? true);
    if (wanted.length > 0) this.#Upstream ??= (await import("./upstream.js")).Upstream;
    const upstreams = wanted.flatMap((server) => this.#open(server, principal) ?? []);
    let waiting: Promise<void> | undefined;
    for (const upstream of upstreams.filter((each) => !this.#waits.has(each))) {
      waiting ??= waitForStart(upstreams);
      this.#waits.set(upstream, waiting);
    }
    await Promise.all(upstreams.map((upstream) => this.#waits.get(upstream)));
    return upstreams;
  }

  /** For a process that serves one client: servers that its command line names, and its roots. */
  serveClient(client: { servers?: readonly ResolvedServer[]; roots?: Roots | undefined }): void {
    this.#client = { ...this.#client, ...client };
    this.#retireUnwanted();
  }

  /** Returns the way to stop. */
  subscribe(listener: ServerListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#upstreams.values(), ...this.#retired].map(({ link }) => link.close()));
  }

  #tell(event: ServerEvent): void {
    for (const listener of this.#closed ? [] : this.#listeners) listener(event);
  }

  #serversOf(principal: Principal): ResolvedServer[] {
    const { catalog } = this.means.catalogs.inForce;
    requireListedTenant(catalog, principal);
    const env = tenantEnv(catalog, this.means.env, principal);
    const listed = Array.from(catalog.servers.values(), (server) => resolveServer(server, env, principal));
    return [...listed, ...(this.#client.servers ?? [])];
  }

  #keyOf(server: ResolvedServer, { tenant }: Principal): string {
    return JSON.stringify([tenant, server, this.#client.roots !== undefined]);
  }

  #open(server: ResolvedServer, principal: Principal): Upstream | undefined {
    const key = this.#keyOf(server, principal);
    const known = this.#upstreams.get(key);
    if (known !== undefined || this.#closed || this.#Upstream === undefined) return known;
    const { catalogs, env } = this.means;
    const upstream: Upstream = new this.#Upstream(server, principal, {
      ...this.means,
      env: tenantEnv(catalogs.inForce.catalog, env, principal),
      roots: this.#client.roots,
      upstreamFor: (serverId, caller) => {
        const own = this.#serversOf(caller).find(({ id }) => id === serverId);
        return own && this.#open(own, caller);
      },
      tell: (event) => this.#tell(event),
    });
    this.#upstreams.set(key, upstream);
    return upstream;
  }

  #retireUnwanted(): void {
    for (const [key, upstream] of this.#upstreams) {
      if (this.#isWanted(key, upstream.principal)) continue;
      this.#upstreams.delete(key);
      this.#retired.push(upstream);
      upstream.link.retire();
    }
  }

  #isWanted(key: string, principal: Principal): boolean {
    if (refusalOfTenant(this.means.catalogs.inForce.catalog, principal.tenant) !== undefined) return false;
    return this.#serversOf(principal).some((server) => this.#keyOf(server, principal) === key);
  }
}

export function sameName(name: string, serverId: string, otherId: string): RumoError {
  const message = `The servers "${serverId}" and "${otherId}" both have a tool named ${name}. Give one of them a \`prefix\`.`;
  return new RumoError("invalid", "DUPLICATE_TOOL", message);
}

function waitForStart(upstreams: readonly Upstream[]): Promise<void> {
  const all = Promise.all(upstreams.map(({ started }) => started));
  const onceUp = upstreams.map(async (upstream) => {
    await upstream.started;
    await (upstream.tools === undefined ? all : within(STRAGGLER_MS, all));
  });
  return within(LONGEST_START_MS, Promise.race(onceUp));
}
