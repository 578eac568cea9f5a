import type { Readable } from "node:stream";
import type { Handler } from "../model/handler.js";
import { parseJsonOrText, stringifyJson } from "../model/json.js";
import { decodeText } from "../model/text.js";
import type { Attempt } from "./attempt.js";
import { CallError, unsent, unusable } from "./call-error.js";
import { childEnvironment, type Surroundings } from "./child-environment.js";
import { type GroupOptions, ProcessGroup } from "./process-group.js";
import { Renderer } from "./render.js";

/** Says "refused, nothing done". No common tool or shell uses it, so none says that by accident. */
export const REFUSED_EXIT_STATUS = 117;
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
const MAX_STDERR_BYTES = 64 * 1024;

interface Ending {
  status: number | null;
  signal: string | null;
  stdout: Buffer;
  stderr: string;
}

export async function runCommand(
  handler: Extract<Handler, { kind: "command" }>,
  attempt: Attempt,
  surroundings: Surroundings,
): Promise<unknown> {
  const argv = renderArguments(handler.argv, new Renderer(attempt));
  const env = childEnvironment(attempt, surroundings, handler.env);
  env.RUMO_IDEMPOTENCY_KEY = attempt.call.idempotencyKey;
  const group = start(argv, { cwd: handler.cwd, env, input: stringifyJson(attempt.input) });
  const { status, signal, stdout, stderr } = await follow(group, attempt);
  if (status === 0) return resultOf(stdout);

  const detail = stderr.trim() === "" ? "" : `: ${stderr}`;
  if (status === null) throw unusable(`The command was ended by ${signal}${detail}`);
  if (status === REFUSED_EXIT_STATUS) {
    const message = `The command refused${detail}`;
    throw new CallError({ class: "BUSINESS_RULE", message, delivery: "refused", transient: false });
  }
  const message = `The command exited with status ${status}${detail}`;
  throw new CallError({ class: "SYSTEM_ERROR", message, delivery: "errored", transient: false });
}

function renderArguments(templates: readonly string[], renderer: Renderer): string[] {
  const endOfOptions = templates.indexOf("--");
  return templates.map((template, index) => {
    const where = `command[${index}]`;
    const pieces = renderer.pieces(template, where);
    const text = pieces.map((piece) => piece.text).join("");
    if (text.includes("\0")) throw unsent(`Cannot render ${where}: it holds a NUL character`);

    const firstValue = pieces.findIndex((piece) => piece.from === "data");
    if (firstValue === -1) return text;
    if (index === 0) throw unsent(`Cannot render ${where}: a value cannot choose the program`);
    // An empty value counts too: it would leave the dash of "${name}-copy" in front.
    const valueLeads = pieces.slice(0, firstValue).every((piece) => piece.text === "");
    if (valueLeads && text.startsWith("-") && (endOfOptions === -1 || index < endOfOptions)) {
      throw unsent(`Cannot render ${where}: a value that starts with "-" would be an option; put "--" before it`);
    }
    return text;
  });
}

async function follow(group: ProcessGroup, attempt: Attempt): Promise<Ending> {
  if (!group.started) throw cannotStart(await group.ended.catch((error) => error));
  attempt.markSent();

  const kill = (): void => group.kill();
  attempt.signal.addEventListener("abort", kill);
  let stdoutCut = false;
  const stdout = collect(group.leader.stdout, MAX_OUTPUT_BYTES, () => {
    stdoutCut = true;
    kill();
  });
  let stderrCut = false;
  const stderr = collect(group.leader.stderr, MAX_STDERR_BYTES, () => {
    stderrCut = true;
  });
  const { status, signal } = await group.ended;
  attempt.signal.removeEventListener("abort", kill);
  if (stdoutCut) throw unusable(`The command printed over ${MAX_OUTPUT_BYTES} bytes`);
  const text = Buffer.concat(stderr).toString();
  // A line that was cut may end in half a secret, which could not be scrubbed.
  const wholeLines = stderrCut ? text.slice(0, text.lastIndexOf("\n") + 1) : text;
  return { status, signal, stdout: Buffer.concat(stdout), stderr: wholeLines };
}

function start(argv: readonly string[], options: GroupOptions): ProcessGroup {
  try {
    return new ProcessGroup(argv, { ...options, mayLeaveProcesses: true });
  } catch (error) {
    throw cannotStart(error as NodeJS.ErrnoException);
  }
}

function cannotStart({ code, path, message }: NodeJS.ErrnoException): CallError {
  return unsent(`The command${path ? ` ${path}` : ""} could not be started (${code ?? message})`, "SYSTEM_ERROR");
}

function collect(stream: Readable | null, limit: number, onOverflow: () => void): Buffer[] {
  const chunks: Buffer[] = [];
  let size = 0;
  stream?.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > limit) onOverflow();
    else chunks.push(chunk);
  });
  return chunks;
}

function resultOf(stdout: Buffer): unknown {
  const text = decodeText(stdout)?.replace(/\r?\n$/, "");
  if (text === undefined) return new Uint8Array(stdout);
  // No JSON writer spells a number as 12345e67, but a short commit hash may.
  if (/^\d{2,}e\d+$/.test(text)) return text;
  return text === "" ? null : parseJsonOrText(text);
}
