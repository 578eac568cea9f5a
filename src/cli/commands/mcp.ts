import { resolve } from "node:path";
import { Writable } from "node:stream";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { identityOf } from "../flags/common.js";
import { usageError } from "../flags/values.js";
import { commandLineFor } from "../terminal/shell.js";

/** The real standard output, to be taken before everything else that prints is sent to standard error. */
function protocolStream(): Writable {
  const write = process.stdout.write.bind(process.stdout);
  return new Writable({ write: (chunk, _encoding, done) => void write(chunk, done) });
}

export const mcp: CommandDefinition = {
  name: "mcp",
  summary: "serve an agent over MCP, on standard input and output",
  async run(cli, flags) {
    if (flags.yes) throw usageError("An agent can never approve, so `rumo mcp` takes no --yes.");
    if (cli.output.json) throw usageError("`rumo mcp` prints the protocol alone, so it takes no --json.");
    const output = protocolStream();
    cli.output.reserve();
    const context = await cli.openContext("required");
    const { serveMcp } = await import("../../mcp/stdio.js");
    const { AGENT_TOOLS } = await import("../../agent-tools/registry.js");
    const { WORKER_GATE_TOOLS } = await import("../../worker-gates/agent-tools.js");
    const tools = [...AGENT_TOOLS, ...WORKER_GATE_TOOLS];

    // The person who approves is in another folder than the client that started this.
    const file = resolve(await cli.requireCatalog());
    const db = flags.db === undefined || /:\/\/|^:memory:$/.test(flags.db) ? flags.db : resolve(flags.db);
    const handoff = { command: commandLineFor({ file, db, tenant: flags.tenant }) };
    const onError = (error: Error): void => cli.output.note([error.message]);
    await serveMcp(context, { identity: identityOf(flags), handoff, tools }, { input: process.stdin, output, onError });
    return EXIT.done;
  },
};
