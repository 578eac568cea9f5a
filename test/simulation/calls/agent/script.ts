import type { Random } from "../../random.js";
import { FORBIDDEN, LARGE } from "../world/rules.js";
import { type ToolName, WRITES, type WriteName } from "../world/tools.js";

export interface Intent {
  tool: ToolName;
  amount: number;
}

export const ID_STYLES = ["unique", "restart each turn", "always the same", "empty"] as const;

/** What one conversation wants: turns, of steps, of calls that are made together. */
export interface Script {
  name: string;
  user: string;
  scope: string | undefined;
  /** Without them it names the run that it means to repeat. */
  passesMessages: boolean;
  ids: (typeof ID_STYLES)[number];
  turns: Intent[][][];
}

/** They draw on few tools and amounts, so that most writes are like an earlier one. */
export function drawScripts(random: Random): Script[] {
  const several = <Item>(most: number, draw: () => Item): Item[] =>
    Array.from({ length: random.between(1, most) }, draw);
  const tools = several(2, () => random.pick([...Object.keys(WRITES), "ping"] as WriteName[]));
  const amounts = several(3, () => random.pick([1, 1, 2, 2, 3, 3, LARGE, LARGE, FORBIDDEN]));
  const intent = (): Intent => ({ tool: random.pick(tools), amount: random.pick(amounts) });
  const step = (): Intent[] => (random.chance(0.25) ? [intent(), ...several(2, intent)] : [intent()]);
  const names = random.chance(0.3) ? ["x", "y"] : ["x"];
  const isScoped = random.chance(0.6);
  return names.map((name, index) => ({
    name,
    user: index > 0 && random.chance(0.3) ? "bia" : "ana",
    scope: isScoped ? name : undefined,
    passesMessages: random.chance(0.85),
    ids: random.pick(ID_STYLES),
    turns: several(names.length === 1 ? 4 : 3, () => several(2, step)),
  }));
}
