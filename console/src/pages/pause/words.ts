import type { Pause } from "../../../../src/model/pause.js";
import { visible } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";

const t = phrases({
  all: ["every write", "todas as gravações"],
  through: [(glob: string) => `writes through "${glob}"`, (glob: string) => `as gravações por meio de "${glob}"`],
  askedBy: [(user: string) => ` that ${user} asks for`, (user: string) => ` pedidas por ${user}`],
});

/** What a pause stops, to follow a verb. */
export function scopeOf({ capability, requester }: Pick<Pause, "capability" | "requester">): string {
  return visible((capability ? t.through(capability) : t.all) + (requester ? t.askedBy(requester) : ""));
}
