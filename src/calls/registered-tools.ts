import { RumoError } from "../model/diagnostic.js";
import type { Principal } from "../model/principal.js";
import { keepLatest } from "./keep-latest.js";
import type { GovernedTool } from "./tool.js";
import { checkSettings, definitionDigest } from "./tool-settings.js";

export type Owner = Pick<Principal, "tenant" | "user">;

/** The tools that this process has been given, by whom they may serve. */
export class RegisteredTools {
  /** By tool: the one last governed with no `user`, which is therefore anyone's. */
  readonly #shared = new Map<string, GovernedTool>();
  /** By tool and user. A function that was made for one user never serves another. */
  readonly #personal = new Map<string, GovernedTool>();
  /** By name, and then by id: one for each origin. Only their settings are kept, so that no request is. */
  readonly #origins = new Map<string, Map<string, GovernedTool["settings"]>>();

  /** Each name, with the settings that it was last governed with. */
  get latest(): Pick<GovernedTool, "name" | "settings">[] {
    return Array.from(this.#origins, ([name, byId]) => ({ name, settings: [...byId.values()].at(-1) ?? {} }));
  }

  /** All of them or none. With no `owner`, they serve anyone. */
  add(tools: readonly (readonly [toolId: string, tool: GovernedTool])[], owner: Owner | undefined): void {
    const kept = owner === undefined ? this.#shared : this.#personal;
    const keyOf = (toolId: string): string => (owner === undefined ? toolId : personalKey(toolId, owner));
    for (const [toolId, tool] of tools) {
      checkSettings(tool.name, tool.settings);
      refuseNamesake(tool, kept.get(keyOf(toolId)));
    }
    for (const [toolId, tool] of tools) {
      const origins = this.#origins.get(tool.name) ?? new Map();
      keepLatest(origins, toolId, tool.settings);
      this.#origins.set(tool.name, origins);
      keepLatest(kept, keyOf(toolId), tool);
    }
  }

  withId(toolId: string, owner: Owner): GovernedTool | undefined {
    return this.#personal.get(personalKey(toolId, owner)) ?? this.#shared.get(toolId);
  }

  named(name: string, owner: Owner): GovernedTool[] {
    return [...(this.#origins.get(name)?.keys() ?? [])].flatMap((toolId) => this.withId(toolId, owner) ?? []);
  }
}

/** Two tools of one name would have their calls taken for each other's repeats. */
function refuseNamesake({ name, settings, code }: GovernedTool, known: GovernedTool | undefined): void {
  if (known === undefined || known.settings.version !== settings.version) return;
  if (definitionDigest(known.settings, known.code) === definitionDigest(settings, code)) return;
  const message = `A tool named "${name}" is already governed, with other code or other settings. Give this one another name, origin or version.`;
  throw new RumoError("invalid", "INVALID_OPTION", message);
}

function personalKey(toolId: string, { tenant, user }: Owner): string {
  return JSON.stringify([toolId, tenant, user]);
}
