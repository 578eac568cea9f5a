import { EVENT_ID, type Event, getScalarValue, parseEvents, SCALAR_STYLE } from "js-yaml";
import type { Document, Key, Position } from "../place.js";
import { lineIndex } from "./text.js";

/** A value in a YAML or JSON text, as a range of the parser's events. */
export interface OutlineNode {
  key: Key;
  /** Of its key in a mapping, else of the value itself. */
  offset: number;
  /** The index of the value's first event. */
  index: number;
}

/** Finds values among the parser's events. It opens only the collections that are asked for. */
export class Outline {
  readonly root: OutlineNode;
  readonly events: readonly Event[];
  private readonly text: string;

  constructor(text: string, events: readonly Event[]) {
    this.text = text;
    this.events = events;
    this.root = { key: "", offset: Math.max(0, offsetOf(events[1])), index: 1 };
  }

  children(parent: OutlineNode): OutlineNode[] {
    const type = this.events[parent.index]?.type;
    const children: OutlineNode[] = [];
    if (type !== EVENT_ID.MAPPING && type !== EVENT_ID.SEQUENCE) return children;
    let index = parent.index + 1;
    for (let event = this.events[index]; event && event.type !== EVENT_ID.POP; event = this.events[index]) {
      let key: Key = children.length;
      if (type === EVENT_ID.MAPPING) {
        key = event.type === EVENT_ID.SCALAR ? getScalarValue(this.text, event) : "";
        index = this.skip(index);
      }
      children.push({ key, offset: Math.max(parent.offset, offsetOf(event)), index });
      index = this.skip(index);
    }
    return children;
  }

  private skip(start: number): number {
    let index = start;
    let depth = 0;
    do {
      const type = this.events[index++]?.type ?? EVENT_ID.POP;
      if (type === EVENT_ID.MAPPING || type === EVENT_ID.SEQUENCE) depth++;
      else if (type === EVENT_ID.POP) depth--;
    } while (depth > 0);
    return index;
  }
}

function offsetOf(event: Event | undefined): number {
  if (event === undefined) return -1;
  if ("valueStart" in event) return event.valueStart;
  if ("start" in event) return event.start;
  return "anchorStart" in event ? event.anchorStart : -1;
}

/** JSON is YAML too. Should the YAML parser refuse a JSON text, its problems just point at the first line. */
export function outlineOf(text: string): Outline {
  try {
    return new Outline(text, parseEvents(text, {}));
  } catch {
    return new Outline(text, []);
  }
}

/** Parses the text again when a position is first asked for, which a sound catalog rarely does. */
export function locatorOf(text: string): Pick<Document, "locate" | "textLine"> {
  let outline: Outline | undefined;
  let positionOf: ((offset: number) => Position) | undefined;
  const opened = new Map<OutlineNode, Map<Key, OutlineNode>>();

  function find(path: readonly Key[]): { position: Position; event: Event | undefined } {
    outline ??= outlineOf(text);
    positionOf ??= lineIndex(text);
    let node = outline.root;
    for (const key of path) {
      const children = opened.get(node) ?? new Map(outline.children(node).map((child) => [child.key, child]));
      opened.set(node, children);
      const child = children.get(key);
      if (child === undefined) break;
      node = child;
    }
    return { position: positionOf(node.offset), event: outline.events[node.index] };
  }

  return {
    locate: (path) => find(path).position,
    textLine(path) {
      const { position, event } = find(path);
      const isBlock = event?.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.LITERAL_BLOCK;
      return isBlock ? position.line + 1 : position.line;
    },
  };
}
