import { dirname, resolve } from "node:path";
import { parseJsonFile } from "../../catalog/reading/json.js";
import { readText } from "../../catalog/reading/text.js";
import { Unreadable } from "../../catalog/reading/unreadable.js";
import { parseYaml } from "../../catalog/reading/yaml.js";
import { type Diagnostic, RumoError } from "../../model/diagnostic.js";
import { isRecord } from "../../model/facts.js";
import type { Warnings } from "../imported.js";
import { decoded, valueAt } from "../pointer.js";
import type { Follow } from "../schema.js";
import type { Fields } from "../schema-keywords.js";
import { descriptionDigits } from "./digits.js";

/** A scheme or a host. One letter before the colon is a drive. */
const REMOTE = /^([a-z][a-z0-9+.-]+:|[/\\]{2})/i;

export function recordOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function invalid(diagnostic: Diagnostic): RumoError {
  return new RumoError("invalid", diagnostic.code, diagnostic.message, [diagnostic]);
}

/** An OpenAPI document and the local files that it refers to. References are followed on demand, never expanded. */
export class ApiDocument {
  readonly root: Fields;
  readonly file: string;
  readonly isSwagger: boolean;
  readonly #files = new Map<string, unknown>();
  readonly #fileOf = new WeakMap<object, string>();
  /** Schemas by their `$id`, and by their file and `$anchor`. */
  readonly #named = new Map<string, unknown>();

  constructor(
    file: string,
    readonly warnings: Warnings,
  ) {
    this.file = resolve(file);
    this.root = recordOf(this.#load(this.file));
    this.isSwagger = this.root.openapi === undefined;
    checkVersion(this.root, this.file);
  }

  readonly follow: Follow = (node) => this.target(String(node.$ref), node);

  target(reference: string, holder: object): unknown {
    const from = this.#fileOf.get(holder) ?? this.file;
    const [location = "", fragment = ""] = reference.split("#");
    if (REMOTE.test(location) && !this.#named.has(location)) {
      const message = `${location} is remote, and was not fetched. What it defines is missing.`;
      this.warnings.add("REMOTE_REFERENCE", message, "Save it beside the document, and refer to that file.");
      return undefined;
    }
    const file = location === "" ? from : resolve(dirname(from), decoded(location));
    const root = this.#named.get(location) ?? this.#load(file);
    const isPointer = fragment === "" || decoded(fragment).startsWith("/");
    const found = isPointer ? valueAt(root, fragment) : this.#named.get(`${file}#${fragment}`);
    if (found !== undefined) return found;
    throw invalid({ code: "BROKEN_REFERENCE", message: `The reference "${reference}" points to nothing.`, file: from });
  }

  /** The object at the end of a chain of references. Undefined if one of them is remote. */
  resolved(node: unknown): Fields | undefined {
    const seen = new Set<unknown>();
    let current = recordOf(node);
    let overrides: Fields = {};
    while (typeof current.$ref === "string") {
      const { $ref, ...siblings } = current;
      if (seen.has(current)) {
        throw invalid({
          code: "BROKEN_REFERENCE",
          message: `The reference "${$ref}" leads to itself.`,
          file: this.file,
        });
      }
      seen.add(current);
      overrides = { ...siblings, ...overrides };
      const next = this.follow(current);
      if (next === undefined) return undefined;
      if (!isRecord(next)) {
        const file = this.#fileOf.get(current) ?? this.file;
        throw invalid({ code: "BROKEN_REFERENCE", message: `The reference "${$ref}" points to no mapping.`, file });
      }
      current = next;
    }
    return Object.keys(overrides).length === 0 ? current : { ...current, ...overrides };
  }

  /** A list that may be written as a reference to one. */
  list(node: unknown): readonly unknown[] {
    if (!isRecord(node) || typeof node.$ref !== "string") return listOf(node);
    const target = this.follow(node);
    // Anything else is left for the caller to resolve, as the list's one entry.
    return Array.isArray(target) ? target : [node];
  }

  #load(file: string): unknown {
    if (!this.#files.has(file)) {
      const data = readData(file);
      this.#files.set(file, data);
      this.#index(data, file, new Set());
    }
    return this.#files.get(file);
  }

  #index(node: unknown, file: string, seen: Set<object>): void {
    if (typeof node !== "object" || node === null || seen.has(node)) return;
    seen.add(node);
    const { $ref, operationRef, $id, $anchor } = node as Fields;
    if ($ref !== undefined || operationRef !== undefined) this.#fileOf.set(node, file);
    if (typeof $id === "string" && REMOTE.test($id)) this.#named.set($id, node);
    if (typeof $anchor === "string") this.#named.set(`${file}#${$anchor}`, node);
    for (const child of Object.values(node)) this.#index(child, file, seen);
  }
}

function readData(file: string): unknown {
  try {
    const text = readText(file);
    if (/^\s*```/.test(text)) throw new Unreadable("SYNTAX", "It is inside a Markdown fence.", "Remove the ``` lines.");
    const isJson = /^\s*[{[]/.test(text) && !/\.ya?ml$/i.test(file);
    const { data, repeats } = (isJson ? parseJsonFile : parseYaml)(text, descriptionDigits);
    if (repeats[0] !== undefined) throw repeats[0];
    return data;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const { code, message, position } = error;
    // The reader's other hints are about catalogs.
    const hint = code === "BAD_ENCODING" || code === "SYNTAX" ? error.hint : undefined;
    throw invalid({ code, message, file, ...position, hint });
  }
}

function checkVersion({ openapi, swagger, swaggerVersion, paths }: Fields, file: string): void {
  const version = openapi ?? swagger ?? swaggerVersion;
  const hint = "Give a Swagger 2.0 or OpenAPI 3.0 to 3.2 document, in JSON or YAML.";
  if (typeof version !== "string" && typeof version !== "number") {
    const message = "It is not an OpenAPI document: it has no `openapi` or `swagger` version at its top level.";
    throw invalid({ code: "NOT_OPENAPI", message, file, hint });
  }
  const supported = openapi === undefined ? /^2(\.0)*$/ : /^3(\.[0-2](\.\d+)?(-.+)?)?$/;
  if (!supported.test(String(version).trim())) {
    throw invalid({ code: "UNSUPPORTED_VERSION", message: `Its version, ${version}, is not supported.`, file, hint });
  }
  if (paths !== undefined && paths !== null && !isRecord(paths)) {
    throw invalid({ code: "NOT_OPENAPI", message: "Its `paths` is not a mapping.", file, hint });
  }
}
