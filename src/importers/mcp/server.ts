import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Env } from "../../handlers/environment.js";
import type { ServerAddress } from "../../handlers/mcp/connection.js";
import { isSecretArgument, SECRET_NAME, SHORTEST_SECRET } from "../../handlers/mcp/secrets.js";
import { createScrubber, type Scrubber } from "../../handlers/scrub.js";
import { compact, type ImportOptions, type ImportResult, type Warnings } from "../imported.js";
import { badOption, envName } from "../names.js";
import { envTemplate, literal } from "../text.js";

export interface McpImportOptions extends ImportOptions {
  /** The program and arguments that start a server on stdio. */
  command?: readonly string[];
  /** The names of the environment variables that the command is given. */
  passEnv?: readonly string[];
  /** A server on streamable HTTP, in place of `command`. */
  url?: string;
  /** A value may read `${env.NAME}`. One that does not is kept out of the catalog, which reads it from a variable. */
  headers?: Readonly<Record<string, string>>;
  /** Default: the process's. */
  env?: Env;
}

/** The server's part of an `mcp` handler, as a catalog writes it. */
export interface ServerFields {
  command?: string[];
  env?: Record<string, string>;
  url?: string;
  headers?: Record<string, string>;
}

const ENV_REFERENCE = /\$\{\s*env\.([A-Za-z_]\w*)\s*\}/g;

/** A server as the user named it: the address to call now, and the same with its secrets left to the environment. */
export class NamedServer {
  readonly address: ServerAddress;
  readonly #env: Env;
  readonly #variables = new Map<string, string>();
  /** Values that the output must not hold, to the variable that has each, if one does. */
  readonly #secrets = new Map<string, string | undefined>();

  constructor(private readonly options: McpImportOptions) {
    this.#env = options.env ?? process.env;
    for (const [name, value = ""] of Object.entries(this.#env).sort()) {
      if (/^[A-Za-z_]\w*$/.test(name) && SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET) {
        this.#secrets.set(value, name);
      }
    }
    this.address = this.#addressOf(options);
  }

  get environment(): ImportResult["environment"] {
    return [...this.#variables].map(([name, description]) => ({ name, description }));
  }

  get scrub(): Scrubber {
    return createScrubber(this.#env, new Set(this.#variables.keys()), this.#secrets.keys());
  }

  /** Text from the server, without any secret that it echoes. */
  conceal(text: string): string {
    const secrets = [...this.#secrets.keys()].filter((secret) => secret.length >= SHORTEST_SECRET);
    return secrets.reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
  }

  fields(name: string, warnings: Warnings): ServerFields {
    const { command, passEnv = [], url = "", headers = {} } = this.options;
    if (command === undefined) {
      const templates = Object.entries(headers).map(([header, value]) => {
        const isWrittenOut = value.search(ENV_REFERENCE) === -1;
        return [header, this.#template(value, isWrittenOut, envName(name, header), `The ${header} header.`)];
      });
      const address = this.#template(url, url.includes("?"), envName(name, "url"), "The server's URL.");
      return compact({ url: address, headers: Object.fromEntries(templates) });
    }
    const templates = command.map((argument, index) => {
      warnOfRelativePath(argument, warnings);
      const variable = envName(name, `argument ${index}`);
      return this.#template(argument, isSecretArgument(command, index), variable, `Argument ${index} of the command.`);
    });
    return compact({ command: templates, env: Object.fromEntries(passEnv.map((each) => [each, envTemplate(each)])) });
  }

  #addressOf({ command, passEnv = [], url, headers = {} }: McpImportOptions): ServerAddress {
    const render = (text: string): string => text.replace(ENV_REFERENCE, (_, name: string) => this.#read(name));
    if (url !== undefined && command === undefined && passEnv.length === 0) {
      const rendered = Object.entries(headers).map(([name, value]) => [name, render(value)] as const);
      const query = URL.canParse(url) ? [...new URL(url).searchParams.values()] : [];
      for (const value of [...rendered.map(([, text]) => text), ...query]) this.#noteSecret(value);
      return { url: render(url), headers: Object.fromEntries(rendered) };
    }
    if (command !== undefined && command.length > 0 && url === undefined && Object.keys(headers).length === 0) {
      for (const [index, argument] of command.entries()) {
        if (isSecretArgument(command, index)) this.#noteSecret(argument);
      }
      const env = Object.fromEntries(passEnv.map((name) => [name, this.#read(name)]));
      return { command: command.map(render), cwd: process.cwd(), env };
    }
    throw badOption("Name one server: a command after `--`, perhaps with --env, or --url, perhaps with --header.");
  }

  #read(name: string): string {
    // The text is not quoted: `NAME=value` would print the value.
    if (!/^[A-Za-z_]\w*$/.test(name))
      throw badOption("--env takes the name of a variable alone. Export its value first.");
    const value = this.#env[name];
    if (value === undefined) throw badOption(`The environment variable ${name} is not set.`);
    this.#variables.set(name, "Given to the server.");
    if (value.length >= SHORTEST_SECRET) this.#secrets.set(value, name);
    return value;
  }

  /** With what follows a scheme or a flag, which a server may quote on its own. */
  #noteSecret(text: string): void {
    for (const secret of [text, text.replace(/^[\w-]+[ =]/, "")]) {
      if (secret !== "" && !this.#secrets.has(secret)) this.#secrets.set(secret, undefined);
    }
  }

  /** A shell may have expanded a variable before Rumo saw it, so its value is turned back into its name. */
  #template(text: string, isSecret: boolean, variable: string, description: string): string {
    let parts = text.split(ENV_REFERENCE);
    const longestFirst = [...this.#secrets].sort(([a], [b]) => b.length - a.length);
    for (const [secret, name] of longestFirst) {
      if (name === undefined) continue;
      const around = (part: string): string[] => part.split(secret).flatMap((each) => [name, each]);
      parts = parts.flatMap((part, index) => (index % 2 === 1 ? [part] : around(part).slice(1)));
    }
    if (isSecret && parts.length === 1) parts = ["", variable, ""];
    const templates = parts.map((part, index) => {
      if (index % 2 === 0) return literal(part);
      this.#variables.set(part, part === variable ? description : "Given to the server.");
      return envTemplate(part);
    });
    return templates.join("");
  }
}

function warnOfRelativePath(argument: string, warnings: Warnings): void {
  if (isAbsolute(argument) || !/[./\\]/.test(argument) || !existsSync(argument)) return;
  const message = `The server will start in the folder of the imported file, and "${argument}" is a relative path.`;
  warnings.add("RELATIVE_PATH", message, "Save the output in this folder, or give an absolute path.");
}
