import { lstatSync, realpathSync, type Stats, statSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { RumoError } from "../../model/diagnostic.js";
import { Refused } from "../../model/failure.js";
import type { Protection } from "../../policy/protection.js";
import { SecretFileError, type SecretTest, secretTestFor } from "./secret-files.js";
import { readText } from "./text-files.js";

export type Access = "read" | "write";

export type AllowSecret = (path: string) => Promise<boolean>;

function entryAt(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}

/** The one folder in which an agent works. */
export class Folder {
  readonly root: string;
  readonly #allowedSecrets = new Set<string>();
  readonly #allowSecret: AllowSecret | undefined;
  readonly #protectionOf: (root: string) => Protection;

  constructor(root: string, protectionOf: (root: string) => Protection, allowSecret?: AllowSecret) {
    if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
      throw new RumoError("invalid", "INVALID_OPTION", `The workspace ${root} is not a folder.`);
    }
    this.root = realpathSync.native(root);
    this.#protectionOf = protectionOf;
    this.#allowSecret = allowSecret;
  }

  /** As things stand now: a catalog can be reloaded, and a command can move a link. */
  protection(): Protection {
    return this.#protectionOf(this.root);
  }

  /** The one true name of a path, relative to the root and free of links. It need not exist. */
  canonical(given: string, access: Access): string {
    if (/\p{Cc}/u.test(given)) throw new Refused("A path cannot hold a control character.");
    const names = given.split(sep === "/" ? "/" : /[\\/]/).filter((name) => name !== "" && name !== ".");
    if (isAbsolute(given) || names.includes("..")) {
      throw new Refused(`${given} may leave the workspace. Give a relative path without "..".`);
    }
    const whole = names.reduce((parent, name) => this.#step(join(parent, name), given), this.root);
    const path = relative(this.root, whole) || ".";
    const protection = this.protection();
    const spellings = [path, names.join(sep)];
    if (spellings.some((each) => protection.isStore(each))) {
      throw new Refused(`${given} is protected: it is Rumo's store, which an agent can neither read nor change.`);
    }
    if (access === "write" && spellings.some((each) => protection.isProtected(each))) {
      throw new Refused(`${given} is protected: an agent cannot change its own rules, or code that they run.`);
    }
    return path.split(sep).join("/");
  }

  /** The absolute place of a canonical path. Policy and the approver judged that name, so it must still be the true one. */
  locate(path: string, access: Access): string {
    if (this.canonical(path, access) !== path) throw new Refused(`${path} has become a link to somewhere else.`);
    return join(this.root, path);
  }

  locateFolder(path: string): string {
    const place = this.locate(path, "read");
    if (!statSync(place).isDirectory()) throw new Refused(`${path} is not a folder.`);
    return place;
  }

  /** Every text that the agent sees, or learns anything of, is read here. `path` is canonical. */
  read(path: string, isSecret: SecretTest = secretTestFor(this.root)): string {
    const text = readText(join(this.root, path), path);
    if (!this.#allowedSecrets.has(path) && isSecret(path, text)) throw new SecretFileError(path);
    return text;
  }

  /** Asks the person about a file that usually holds secrets. A yes holds until this process ends. */
  async askToRead(path: string): Promise<boolean> {
    const isAllowed = (await this.#allowSecret?.(path)) === true;
    if (isAllowed) this.#allowedSecrets.add(path);
    return isAllowed;
  }

  #step(path: string, given: string): string {
    if (entryAt(path) === undefined) return path;
    if (statSync(path, { throwIfNoEntry: false }) === undefined) throw new Refused(`${given} is a link to nothing.`);
    const real = realpathSync.native(path);
    const within = relative(this.root, real);
    if (within.split(sep)[0] === ".." || isAbsolute(within)) {
      throw new Refused(`${given} leaves the workspace through a link.`);
    }
    return real;
  }
}
