import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { messageOf } from "../../model/diagnostic.js";
import { unmarkNumbers } from "../../model/json.js";
import { ProcessGroup } from "../process-group.js";
import { incoming, MAX_MESSAGE_BYTES } from "./long-numbers.js";

export interface ServerProgram {
  command: readonly string[];
  cwd: string;
  env: Readonly<Record<string, string>>;
}

/** How long a server has to heed the end of its input, and then `SIGTERM`. */
const GRACE_MS = 2000;

/** The SDK's own transport would leave a server, and what that has started, running after this process has died. */
export class GroupTransport implements Transport {
  onclose?: Transport["onclose"];
  onerror?: Transport["onerror"];
  onmessage?: Transport["onmessage"];
  readonly #buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });
  #group: ProcessGroup | undefined;

  constructor(
    private readonly program: ServerProgram,
    private readonly onStderr: (chunk: Buffer) => void,
  ) {}

  /** The client knows a transport for stdio by these two. */
  get pid(): number | null {
    return this.#group?.leader.pid ?? null;
  }

  get stderr(): NodeJS.ReadableStream | null {
    return this.#group?.leader.stderr ?? null;
  }

  async start(): Promise<void> {
    const { command, cwd, env } = this.program;
    const group = new ProcessGroup(command, { cwd, env: { ...getDefaultEnvironment(), ...env }, isServer: true });
    if (!group.started) await group.ended;
    this.#group = group;
    const heard = this.#listen(group.leader.stdout ?? Readable.from([]));
    group.leader.stderr?.on("data", this.onStderr);
    void Promise.all([group.ended, heard]).then(() => {
      this.#group = undefined;
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const input = this.#group?.leader.stdin;
    if (!input) throw new Error("Not connected");
    // A write fails only if the server has gone, which `onclose` reports with its last words.
    await new Promise((resolve) => input.write(unmarkNumbers(serializeMessage(message)), resolve));
  }

  async close(): Promise<void> {
    const group = this.#group;
    if (group === undefined) return;
    this.#group = undefined;
    for (const end of [() => group.leader.stdin?.end(), () => group.signal("SIGTERM"), () => group.kill()]) {
      end();
      if (await Promise.race([group.ended, sleep(GRACE_MS, false, { ref: false })])) return;
    }
  }

  async #listen(output: Readable): Promise<void> {
    try {
      for await (const lines of incoming(output)) this.#read(lines);
    } catch (error) {
      // Closing the server cuts its output short, which is no fault of its own.
      if (this.#group === undefined) return;
      // It is then among the last words that the failure of the call quotes.
      this.onStderr(Buffer.from(`\n(${messageOf(error)}.)`));
      void this.close();
    }
  }

  #read(lines: Buffer): void {
    this.#buffer.append(lines);
    for (;;) {
      try {
        const message = this.#buffer.readMessage();
        if (message === null) return;
        this.onmessage?.(message);
      } catch (error) {
        this.onerror?.(error as Error);
      }
    }
  }
}
