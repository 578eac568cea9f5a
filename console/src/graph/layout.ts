import dagre from "@dagrejs/dagre";

export const NODE_HEIGHT = 50;
const MARGIN = 20;
const CHARACTER_WIDTH = 7.4;

export interface Point {
  x: number;
  y: number;
}

export interface Shape {
  /** Each id, with the length of its longest line of text. */
  nodes: readonly (readonly [id: string, characters: number])[];
  edges: readonly (readonly [from: string, to: string])[];
  direction: "LR" | "TB";
}

export interface Layout {
  width: number;
  height: number;
  /** Top left corners, in the order of the shape's nodes. */
  boxes: (Point & { width: number })[];
  /** In the order of the shape's edges. */
  lines: { path: string; middle: Point }[];
}

/** A B-spline along the route, which starts and ends exactly at its ends. */
function curveAlong(points: readonly Point[]): string {
  const [first, ...rest] = points;
  const last = rest.at(-1);
  if (first === undefined || last === undefined) return "";
  const bends = rest.slice(0, -1).map((point, index) => {
    const next = rest[index + 1] ?? last;
    const end = next === last ? last : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${point.x} ${point.y} ${end.x} ${end.y}`;
  });
  return `M${first.x} ${first.y}${bends.join("") || `L${last.x} ${last.y}`}`;
}

export function layOut({ nodes, edges, direction }: Shape): Layout {
  // Any text can be an id, and dagre keeps its nodes in plain objects.
  const keys = new Map(nodes.map(([id], index) => [id, `n${index}`]));
  const keyOf = (id: string): string => keys.get(id) ?? "";
  const graph = new dagre.graphlib.Graph();
  const ranker = nodes.length > 60 ? "tight-tree" : "network-simplex";
  graph.setGraph({
    rankdir: direction,
    ranker,
    nodesep: 18,
    edgesep: direction === "TB" ? 44 : 16,
    ranksep: 44,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  for (const [id, characters] of nodes) {
    graph.setNode(keyOf(id), {
      width: Math.min(240, Math.max(120, characters * CHARACTER_WIDTH + 24)),
      height: NODE_HEIGHT,
    });
  }
  for (const [from, to] of edges) graph.setEdge(keyOf(from), keyOf(to), {});
  dagre.layout(graph);

  // The boxes of one column take the width of its widest.
  const columnWidths = new Map<number, number>();
  for (const [id] of direction === "LR" ? nodes : []) {
    const { x = 0, width } = graph.node(keyOf(id));
    columnWidths.set(x, Math.max(width, columnWidths.get(x) ?? 0));
  }
  const boxes = new Map(
    nodes.map(([id]) => {
      const { x = 0, y = 0, width: ownWidth } = graph.node(keyOf(id));
      const width = columnWidths.get(x) ?? ownWidth;
      return [id, { x: x - width / 2, y: y - NODE_HEIGHT / 2, width }];
    }),
  );
  const lines = edges.map(([from, to]) => {
    const points: Point[] = graph.edge(keyOf(from), keyOf(to)).points ?? [];
    const [source, target] = [boxes.get(from), boxes.get(to)];
    const flows = direction === "LR" && source && target && source.x < target.x;
    const path = flows ? flowBetween(source, points.slice(2, -2), target) : curveAlong(points);
    return { path, middle: points[Math.floor(points.length / 2)] ?? { x: 0, y: 0 } };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, boxes: [...boxes.values()], lines };
}

/** From the right side of one box to the left side of another, level at each point on the way. */
function flowBetween(source: Layout["boxes"][number], between: readonly Point[], target: Point): string {
  let at = { x: source.x + source.width, y: source.y + NODE_HEIGHT / 2 };
  let path = `M${at.x} ${at.y}`;
  for (const next of [...between, { x: target.x - 6, y: target.y + NODE_HEIGHT / 2 }]) {
    const middle = (at.x + next.x) / 2;
    path += `C${middle} ${at.y} ${middle} ${next.y} ${next.x} ${next.y}`;
    at = next;
  }
  return `${path}h5`;
}
