import { isRecord } from "../../model/facts.js";
import type { Env } from "../environment.js";
import { proxyCredentials } from "../http/proxy.js";
import { createScrubber, type Scrubber } from "../scrub.js";
import type { ServerAddress } from "./connection.js";

export const SECRET_NAME = /key|token|secret|passw|credential|auth(?!or\b)|dsn|(database|db|redis|mongo\w*)_ur[il]/i;
export const SHORTEST_SECRET = 8;
const LONGEST_LINE = 16 * 1024;
const SECRET_FLAG = /^--?[\w-]*(key|token|secret|password|passwd)(=|$)/i;
const PASSWORD_IN_URL = /:\/\/[^/\s]*:([^/\s]*)@/;

export function isSecretArgument(command: readonly string[], index: number): boolean {
  const [argument = "", before = ""] = [command[index], command[index - 1]];
  if (PASSWORD_IN_URL.test(argument)) return true;
  if (argument.startsWith("-")) return SECRET_FLAG.test(argument) && argument.includes("=");
  return SECRET_FLAG.test(before) && !before.includes("=");
}

/** Keeps what a server was given from coming back in its errors. */
export class ServerSecrets {
  /** Longest first. */
  readonly #secrets: readonly string[];
  #scrubber: Scrubber | undefined;

  constructor(
    address: ServerAddress | undefined,
    others: readonly string[],
    private readonly env: Env,
  ) {
    // A server may quote a credential without its scheme or its flag.
    const forms = [...secretsOf(address), ...others].flatMap((secret) => [
      secret,
      secret.replace(/^[\w-]+[ =]/, ""),
      PASSWORD_IN_URL.exec(secret)?.[1] ?? "",
    ]);
    this.#secrets = [...new Set(forms)]
      .filter(({ length }) => length >= SHORTEST_SECRET)
      .sort((a, b) => b.length - a.length);
  }

  /** For Rumo's own messages, which it also shortens. */
  readonly scrub: Scrubber = (message) => {
    this.#scrubber ??= createScrubber(this.env, new Set(), [...this.#secrets, ...proxyCredentials()]);
    return this.#scrubber(message);
  };

  /** For what is passed on, and must otherwise stay as it is. */
  conceal<Value>(value: Value): Value;
  conceal(value: unknown): unknown {
    if (typeof value === "string")
      return this.#secrets.reduce((rest, each) => rest.replaceAll(each, "[hidden]"), value);
    if (Array.isArray(value)) return value.map((entry) => this.conceal(entry));
    if (!isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
    return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, this.conceal(entry)]));
  }
}

/** Gives what a server prints by whole lines, since half a secret could not be recognised. */
export function byLines(onLine: (line: string) => void): (text: string) => void {
  let unfinished = "";
  return (text) => {
    const lines = (unfinished + text).split("\n");
    unfinished = (lines.pop() ?? "").slice(0, LONGEST_LINE + 1);
    for (const line of lines) if (line.trim() !== "" && line.length <= LONGEST_LINE) onLine(line);
  };
}

function secretsOf(address: ServerAddress | undefined): string[] {
  if (address === undefined) return [];
  if ("url" in address) {
    const query = URL.canParse(address.url) ? [...new URL(address.url).searchParams.values()] : [];
    return [...Object.values(address.headers), ...query];
  }
  const { command, env } = address;
  const isSecret = ([name, value]: [string, string]): boolean =>
    SECRET_NAME.test(name) || /(^|_)PAT$/.test(name) || PASSWORD_IN_URL.test(value);
  const variables = Object.entries(env).filter(isSecret);
  return [...variables.map(([, value]) => value), ...command.filter((_, index) => isSecretArgument(command, index))];
}
