import { setTimeout as sleep } from "node:timers/promises";
import type { Env } from "../../handlers/environment.js";
import type { ListName } from "../../handlers/mcp/hooks.js";
import { ServerLink } from "../../handlers/mcp/link.js";
import type { Client, Tool } from "../../handlers/mcp/link-request.js";
import { byLines, ServerSecrets } from "../../handlers/mcp/secrets.js";
import { type ToolList, toolDigest } from "../../handlers/mcp/tools.js";
import { digestOf } from "../../model/digest.js";
import { stringifyJson } from "../../model/json.js";
import type { Principal } from "../../model/principal.js";
import type { Context } from "../../operations/context.js";
import { withEarlierClaims } from "./earlier-claims.js";
import type { ResolvedServer } from "./resolved-server.js";
import type { Roots } from "./roots.js";
import { type Routing, type ServerTool, serverTool } from "./server-tool.js";

/** A server does not say when it has taken new roots in, so a call gives it this long. */
const TAKING_ROOTS_MS = 100;

/** What a server does unasked. Its texts hold no secret. */
export type ServerEvent =
  /** With no tenant, for all of them. */
  | { type: "changed"; list: ListName; tenant?: string }
  | { type: "trouble"; message: string }
  | { type: "printed"; serverId: string; line: string };

export interface UpstreamMeans extends Pick<Context, "storage">, Routing {
  env: Env;
  roots: Roots | undefined;
  tell(event: ServerEvent): void;
}

/** One MCP server, as one tenant reaches it. It starts when it is made. */
export class Upstream {
  readonly link: ServerLink;
  readonly secrets: ServerSecrets;
  /** Resolves once it has listed its tools, or failed to, for the first time. */
  readonly started: Promise<void>;
  /** Absent until it has listed them. They stay while it is down, so that a repeat of a call is still recognised. */
  tools: readonly ServerTool[] | undefined;
  /** By the server's own names. */
  definitions: ReadonlyMap<string, { tool: Tool; digest: string }> = new Map();
  /** Of its latest listing: it holds what the handshake said. */
  client: Client | undefined;
  /** Resolves once it has had time to heed the roots that it was last given. */
  rootsTaken: Promise<void> | undefined;
  readonly #roots: Roots | undefined;
  #listedText: string | undefined;

  constructor(
    readonly server: ResolvedServer,
    /** The first whom it served. */
    readonly principal: Principal,
    private readonly means: UpstreamMeans,
  ) {
    const { id, address, problem } = server;
    // A path on this machine means nothing to a server elsewhere.
    const roots = address !== undefined && "command" in address ? means.roots : undefined;
    this.#roots = roots;
    this.secrets = new ServerSecrets(address, server.secrets ?? [], means.env);
    this.link = new ServerLink({
      label: `MCP server "${id}"`,
      address() {
        if (address === undefined) throw new Error(problem);
        return address;
      },
      secrets: this.secrets,
      roots: roots && (() => roots.get().finally(() => this.#awaitRoots())),
      onListed: (list, client) => this.#adopt(list, client),
      onListChanged: (list) => this.#changed(list),
      onTrouble: (message) => means.tell({ type: "trouble", message }),
      onStderr: byLines((line) => means.tell({ type: "printed", serverId: id, line: this.secrets.scrub(line) })),
    });
    roots?.onChange(() => {
      this.#awaitRoots();
      this.client?.sendRootsListChanged().catch(() => undefined);
      if (this.tools !== undefined) this.#describeTools();
    });
    this.started = this.link.refresh();
  }

  /** Where its tools act. */
  get origin(): string {
    return digestOf([this.principal.tenant, this.#place]);
  }

  /** The client's roots, which decide the file that a relative path names. */
  get surroundings(): string {
    const roots = this.#roots === undefined ? [] : this.#roots.current?.map(({ uri }) => uri);
    return JSON.stringify(roots ?? "not known yet");
  }

  /** A digest, since a URL or an argument may hold a secret. */
  get #place(): string {
    const { address = { url: "" } } = this.server;
    return digestOf("url" in address ? address.url : [address.command, address.cwd]);
  }

  async #adopt({ tools: listed, unusable }: ToolList, client: Client): Promise<void> {
    const text = stringifyJson([listed, [...unusable]]);
    const isNewSession = client !== this.client;
    this.client = client;
    if (text !== this.#listedText) {
      const { store } = await this.means.storage.memory();
      const tools = await withEarlierClaims(store, this.principal.tenant, this.#place, listed);
      this.#listedText = text;
      this.definitions = new Map(tools.map((tool) => [tool.name, { tool, digest: toolDigest(tool) }]));
      for (const [name, problem] of unusable) {
        const message = `The tool ${name} of the ${this.link.owner.label} is left out: ${problem}.`;
        this.means.tell({ type: "trouble", message: this.secrets.scrub(message) });
      }
      this.#describeTools();
    }
    for (const list of isNewSession ? (["resources", "prompts"] as const) : [])
      if (client.getServerCapabilities()?.[list]) this.#changed(list);
  }

  #describeTools(): void {
    this.tools = Array.from(this.definitions.values(), (listed) => serverTool(this, listed, this.means));
    this.#changed("tools");
  }

  #changed(list: ListName): void {
    this.means.tell({ type: "changed", list, tenant: this.principal.tenant });
  }

  #awaitRoots(): void {
    this.rootsTaken = sleep(TAKING_ROOTS_MS);
  }
}
