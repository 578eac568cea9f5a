import type { Release } from "../../api/learning.js";
import { visible } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";

const t = phrases({
  trigger: [
    (phrase: string, goal: string) => `Understand “${phrase}” as the goal ${goal}`,
    (phrase: string, goal: string) => `Entender “${phrase}” como a meta ${goal}`,
  ],
  template: [
    (goal: string, steps: string) => `Reach ${goal} by ${steps}`,
    (goal: string, steps: string) => `Alcançar ${goal} por ${steps}`,
  ],
  preference: [
    (capability: string, fact: string, goal: string) => `Prefer ${capability} for ${fact}, in ${goal}`,
    (capability: string, fact: string, goal: string) => `Preferir ${capability} para ${fact}, em ${goal}`,
  ],
  task: [(title: string) => `For a developer: ${title}`, (title: string) => `Para um desenvolvedor: ${title}`],
});

export function artifactInWords(artifact: Release["artifact"]): string {
  switch (artifact.kind) {
    case "trigger":
      return visible(t.trigger(artifact.phrase, artifact.goal));
    case "template":
      return t.template(artifact.goal, artifact.steps.join(" → "));
    case "preference":
      return t.preference(artifact.capability, artifact.fact, artifact.goal);
    case "task":
      return visible(t.task(artifact.title));
  }
}
