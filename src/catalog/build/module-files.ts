import { sha256 } from "../../model/digest.js";
import type { Place } from "../place.js";
import type { Problems } from "../problems.js";
import { readBytes } from "../reading/text.js";
import { Unreadable } from "../reading/unreadable.js";

/** Reads each handler module once, at load, so that the pins describe the code as it was then. It runs none. */
export class ModuleFiles {
  /** Absolute path to the digest of its content. */
  readonly digests: Record<string, string> = {};
  private readonly sources = new Map<string, string>();
  private readonly problems: Problems;

  constructor(problems: Problems) {
    this.problems = problems;
  }

  read({ path, exportName }: { path: string; exportName: string }, place: Place): void {
    try {
      const source = this.sources.get(path) ?? this.load(path);
      if (source.includes(exportName) || /export\s*\*|module\.exports/.test(source)) return;
      const message = `${path} does not seem to export "${exportName}".`;
      const exported = [...source.matchAll(/export\s+(?:async\s+)?(?:function|const|let)\s+(\w+)/g)].map(
        ([, name = ""]) => name,
      );
      this.problems.warn("UNKNOWN_EXPORT", place, message, this.problems.suggest(exportName, exported));
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      this.problems.error(error.code, place, error.message, error.hint);
    }
  }

  private load(path: string): string {
    const bytes = readBytes(path);
    const source = bytes.toString();
    this.digests[path] = sha256(bytes);
    this.sources.set(path, source);
    return source;
  }
}
