import type { Declarations } from "../build/declarations.js";
import { at, type Place } from "../place.js";
import type { Problems } from "../problems.js";

const NOUNS = {
  capabilities: "capability",
  goals: "goal",
  pools: "pool",
  services: "service",
  agents: "agent",
  models: "model",
};

/** Reports names that nothing declares. */
export class References {
  readonly declarations: Declarations;
  private readonly problems: Problems;

  constructor(declarations: Declarations, problems: Problems) {
    this.declarations = declarations;
    this.problems = problems;
  }

  check(section: keyof typeof NOUNS, id: string | undefined, place: Place): void {
    const known = this.declarations[section];
    if (id === undefined || known.has(id) || this.declarations.mayBeUnread(id)) return;
    const noun = NOUNS[section];
    const message = `${place.path[2]} names the unknown ${noun} "${id}".`;
    this.problems.error(`UNKNOWN_${noun.toUpperCase()}`, place, message, this.problems.suggest(id, known.keys()));
  }

  /** For a list under `key`. */
  checkAll(section: keyof typeof NOUNS, ids: readonly string[] | undefined, place: Place, key: string): void {
    for (const [index, id] of ids?.entries() ?? []) this.check(section, id, at(place, key, index));
  }
}
