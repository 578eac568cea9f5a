import type { Key } from "../place.js";
import type { Outline, OutlineNode } from "./outline.js";
import { lineIndex } from "./text.js";
import { Unreadable } from "./unreadable.js";

const HINT = "Keep one of them, or merge their values.";

/** Every key that a mapping holds twice, in a text that is known to have one. Never empty. */
export function repeatedKeys(text: string, outline: Outline): Unreadable[] {
  const positionOf = lineIndex(text);
  const repeats: Unreadable[] = [];
  const open: OutlineNode[] = [outline.root];
  for (let node = open.pop(); node !== undefined; node = open.pop()) {
    const seen = new Map<Key, OutlineNode>();
    for (const child of outline.children(node)) {
      const first = seen.get(child.key);
      if (first !== undefined) {
        const message = `The key "${child.key}" is already set on line ${positionOf(first.offset).line}.`;
        repeats.push(new Unreadable("DUPLICATE_KEY", message, HINT, positionOf(child.offset)));
      }
      seen.set(child.key, first ?? child);
      open.push(child);
    }
  }
  return repeats.length > 0 ? repeats : [new Unreadable("DUPLICATE_KEY", "A key is set twice in one mapping.", HINT)];
}
