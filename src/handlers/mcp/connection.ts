import {
  type Client,
  ProtocolError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { holdsCredentials, httpUrlOf } from "../../model/url.js";
import { describeThrown } from "../classify.js";
import { outboundFetch } from "../outbound-fetch.js";
import { endingCutReplies } from "./cut-replies.js";
import { type ConnectionHooks, clientWith } from "./hooks.js";
import { withLongNumbers } from "./long-numbers.js";
import { GroupTransport, type ServerProgram } from "./stdio.js";
import { LAST_WORDS } from "./tool-errors.js";

/** Where a server is, with every template rendered. */
export type ServerAddress = ServerProgram | { url: string; headers: Readonly<Record<string, string>> };

const MAX_STDERR_CHARACTERS = 16 * 1024;
const GOODBYE_MS = 1000;

/** One session with one MCP server. It never reconnects, and never sends a request twice. */
export class Connection {
  /** Resolves once the handshake is done. */
  readonly ready: Promise<Client>;
  closed = false;
  #transport: Transport | undefined;
  #closing: Promise<void> | undefined;
  #stderr = "";

  constructor(
    private readonly address: ServerAddress,
    timeoutMs: number,
    private readonly hooks: ConnectionHooks = {},
  ) {
    this.ready = this.#open(timeoutMs);
  }

  /** An error's text, with the server's last words if it has gone. Not yet scrubbed. */
  describe(error: unknown): string {
    const lastWords = this.closed ? this.#stderr.trim() : "";
    return describeThrown(error) + (lastWords === "" ? "" : LAST_WORDS + lastWords);
  }

  close(): Promise<void> {
    this.#closing ??= this.#hangUp();
    return this.#closing;
  }

  async #hangUp(): Promise<void> {
    this.closed = true;
    const transport = this.#transport;
    this.#transport = undefined;
    if (transport instanceof StreamableHTTPClientTransport) {
      const patience = new Promise((resolve) => setTimeout(resolve, GOODBYE_MS).unref());
      await Promise.race([transport.terminateSession().catch(() => {}), patience]);
    }
    await transport?.close().catch(() => {});
  }

  async #open(timeoutMs: number): Promise<Client> {
    if ("url" in this.address) return this.#shakeHands("auto", timeoutMs);
    try {
      // An older server may exit when it is asked to negotiate, so it is kept for those that refuse the older handshake.
      return await this.#shakeHands("legacy", timeoutMs);
    } catch (error) {
      if (!(error instanceof ProtocolError) || this.#transport === undefined) throw error;
      return this.#shakeHands("auto", timeoutMs);
    }
  }

  async #shakeHands(mode: "auto" | "legacy", timeout: number): Promise<Client> {
    const client = clientWith(this.hooks, mode);
    const transport = this.#newTransport();
    this.#transport = transport;
    this.closed = false;
    client.onclose = () => {
      if (this.#transport !== transport) return;
      this.closed = true;
      this.hooks.onLost?.(this);
    };
    await client.connect(transport, { timeout });
    return client;
  }

  #newTransport(): Transport {
    const { address } = this;
    if ("url" in address) {
      const requestInit: RequestInit = { headers: { ...address.headers }, redirect: "manual" };
      const options = { requestInit, fetch: withLongNumbers(outboundFetch) };
      return endingCutReplies(new StreamableHTTPClientTransport(httpUrl(address.url), options));
    }
    return new GroupTransport(address, (chunk) => this.#remember(chunk.toString()));
  }

  #remember(text: string): void {
    this.hooks.onStderr?.(text);
    this.#stderr += text;
    if (this.#stderr.length <= MAX_STDERR_CHARACTERS) return;
    // A line that was cut may start with half a secret, which could not be scrubbed.
    const lineEnd = this.#stderr.indexOf("\n", this.#stderr.length - MAX_STDERR_CHARACTERS);
    this.#stderr = lineEnd === -1 ? "" : this.#stderr.slice(lineEnd + 1);
  }
}

function httpUrl(text: string): URL {
  const url = httpUrlOf(text);
  if (url === undefined) throw new Error("Its url is not an http or https URL");
  if (!holdsCredentials(url)) return url;
  throw new Error("Its url holds a user name or password; send those in a header");
}
