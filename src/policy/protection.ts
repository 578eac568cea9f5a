import { relative, resolve } from "node:path";
import { CATALOG_NAMES } from "../model/catalog.js";

export const STORE_FOLDER = ".rumo";
/** At any depth. Handlers load packages, and Git runs hooks, so both hold code that would act outside policy. */
export const PROTECTED_NAMES = [STORE_FOLDER, ".git", "node_modules", ...CATALOG_NAMES];
const POLICY_ENDING = ".cedar";

/** Absolute paths of files and folders, under each name that they have. */
export interface GuardedPlaces {
  rules: readonly string[];
  store: readonly string[];
}

/** The names along a path, equal for all the spellings that some file system takes for one. */
export function foldedNames(path: string): string[] {
  const plain = path.normalize("NFKC").replace(/\p{Cf}/gu, "");
  const names = plain.toUpperCase().toLowerCase().split(/[\\/]/);
  return names.map((name) => name.replace(/:.*/s, "").replace(/[. ]+$/, ""));
}

function prefixOf(path: string): string {
  return `${foldedNames(path).join("/")}/`;
}

/** What no agent may change, in a chat or as a worker. It reads no disk. Paths are absolute, or relative to `root`. */
export class Protection {
  readonly root: string;
  readonly #rules: readonly string[];
  readonly #store: readonly string[];

  constructor(root: string, { rules, store }: GuardedPlaces = { rules: [], store: [] }) {
    this.root = root;
    this.#rules = rules.map(prefixOf);
    this.#store = store.map(prefixOf);
  }

  /** The store may not even be read. */
  isStore(path: string): boolean {
    return this.#namesOf(path).includes(STORE_FOLDER) || this.#isUnder(path, this.#store);
  }

  isProtected(path: string): boolean {
    const names = this.#namesOf(path);
    if (names.some((name) => PROTECTED_NAMES.includes(name)) || names.at(-1)?.endsWith(POLICY_ENDING)) return true;
    return this.#isUnder(path, this.#rules) || this.isStore(path);
  }

  /** Those above the root do not count, or a project inside `node_modules` could change nothing. */
  #namesOf(path: string): string[] {
    return foldedNames(relative(this.root, resolve(this.root, path)));
  }

  #isUnder(path: string, prefixes: readonly string[]): boolean {
    const whole = prefixOf(resolve(this.root, path));
    return prefixes.some((prefix) => whole.startsWith(prefix));
  }
}
