import type { Plan, PlanStep } from "../../model/plan.js";

export interface TreeRow {
  /** The lines that join it to its parent. */
  prefix: string;
  /** Absent for the root that joins several first steps. */
  step?: PlanStep;
  parent?: PlanStep;
}

interface Node {
  step?: PlanStep;
  parent?: Node;
  children: Node[];
  /** Steps in its subtree; infinite on the critical path. */
  weight: number;
}

function endOf({ step }: Node): number {
  return step === undefined ? -1 : step.startMs + step.latencyMs;
}

function buildTree(plan: Plan): Node {
  const critical = new Set(plan.criticalPath);
  const root: Node = { children: [], weight: 0 };
  const nodes = new Map<string, Node>();
  for (const step of plan.steps) {
    let parent = root;
    for (const id of [...step.dependsOn, ...(step.waitsFor ?? [])]) {
      const candidate = nodes.get(id) ?? root;
      const lead = endOf(candidate) - endOf(parent);
      if (lead > 0 || (lead === 0 && critical.has(id))) parent = candidate;
    }
    const node = { step, parent, children: [], weight: critical.has(step.id) ? Number.POSITIVE_INFINITY : 1 };
    parent.children.push(node);
    nodes.set(step.id, node);
  }
  for (const node of [...nodes.values()].reverse()) {
    if (node.parent !== undefined) node.parent.weight += node.weight;
  }
  return root;
}

function heaviest(nodes: readonly Node[]): Node | undefined {
  return nodes.reduce<Node | undefined>((best, node) => (best && best.weight > node.weight ? best : node), undefined);
}

function addRows(top: Node, firstPrefix: string, prefix: string, rows: TreeRow[]): void {
  for (let node: Node | undefined = top; node !== undefined; ) {
    rows.push({ prefix: node === top ? firstPrefix : prefix, step: node.step, parent: node.parent?.step });
    const trunk = heaviest(node.children);
    for (const child of node.children) {
      if (child !== trunk) addRows(child, `${prefix}├─`, `${prefix}│ `, rows);
    }
    node = trunk;
  }
}

/**
 * A plan as a tree: each step hangs from the dependency that ends last. The critical path, or else the largest
 * subtree, carries straight on below its parent, so a long chain is never indented and recursion stays shallow.
 */
export function stepTree(plan: Plan): TreeRow[] {
  const root = buildTree(plan);
  const [first, second] = root.children;
  const rows: TreeRow[] = [];
  if (first !== undefined) addRows(second === undefined ? first : root, "", "", rows);
  return rows;
}
