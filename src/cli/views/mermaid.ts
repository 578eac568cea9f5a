import { isWrite } from "../../model/capability.js";
import type { Branch, Plan, PlanStep } from "../../model/plan.js";
import { duration } from "../terminal/figures.js";
import { harmless } from "../terminal/text.js";
import { confirmationNote, otherSideText } from "./plan.js";

/** Node ids are made here, never taken from the catalog. */
type NodeOf = (stepId: string) => string;

/** All but letters, digits and a few harmless marks become entity codes, so a label is only ever text. */
function label(...lines: string[]): string {
  const escaped = lines
    .filter((line) => line !== "")
    .map((line) => harmless(line).replace(/[^\p{L}\p{N} .,_-]/gu, (character) => `#${character.codePointAt(0)};`));
  // Mermaid finds a `direction` statement anywhere on a line, even between quotes.
  return `"${escaped.join("<br>").replace(/(?<=direction) /g, "#32;") || " "}"`;
}

function stepLines(step: PlanStep, nodeOf: NodeOf, criticalBefore: ReadonlyMap<string, string | undefined>): string[] {
  const node = nodeOf(step.id);
  const text = label(
    step.capabilityId,
    duration(step.latencyMs),
    isWrite(step) ? step.effect : "",
    confirmationNote(step),
  );
  const arrowFrom = (id: string): string => (criticalBefore.get(step.id) === id ? "==>" : "-->");
  return [
    isWrite(step) ? `${node}[[${text}]]` : `${node}(${text})`,
    ...step.dependsOn.map((id) => `${nodeOf(id)} ${arrowFrom(id)} ${node}`),
    ...(step.waitsFor ?? []).map((id) => `${nodeOf(id)} -.-> ${node}`),
    ...(criticalBefore.has(step.id) ? [`class ${node} critical`] : []),
  ];
}

function branchLines(branch: Branch, node: string, nodeOf: NodeOf): string[] {
  const sources = new Set(branch.bindings.flatMap(({ step }) => (step === undefined ? [] : [nodeOf(step)])));
  const taken = branch.stepId === undefined ? `${node}_then(${label(branch.fact ?? "")})` : nodeOf(branch.stepId);
  return [
    `${node}{{${label(branch.expression)}}}`,
    ...[...sources].map((source) => `${source} -.-> ${node}`),
    `${node} -.->|"true"| ${taken}`,
    ...branch.otherwise.map(
      (side, index) =>
        `${node} -.->|${label(side.when ?? "otherwise")}| ${node}_${index}(${label(otherSideText(side))})`,
    ),
  ];
}

function subgraphLines(plan: Plan | undefined, id: string, title: string, sources: readonly string[]): string[] {
  if (plan === undefined) return [];
  const body = planLines(plan, `${id}_`).map((line) => `  ${line}`);
  return [`subgraph ${id} [${label(title)}]`, ...body, "end", ...sources.map((source) => `${source} --> ${id}`)];
}

function planLines(plan: Plan, prefix: string): string[] {
  const numbers = new Map(plan.steps.map((step, index) => [step.id, index]));
  const nodeOf: NodeOf = (id) => `${prefix}s${numbers.get(id)}`;
  const criticalBefore = new Map(plan.criticalPath.map((id, index) => [id, plan.criticalPath[index - 1]]));
  const last = plan.criticalPath.slice(-1).map(nodeOf);
  return [
    ...plan.steps.flatMap((step) => stepLines(step, nodeOf, criticalBefore)),
    ...plan.branches.flatMap((branch, index) => branchLines(branch, `${prefix}b${index}`, nodeOf)),
    ...subgraphLines(plan.each?.item, `${prefix}each`, "For each item", last),
    ...subgraphLines(plan.each?.otherwise, `${prefix}refused`, "For each item that is refused", last),
  ];
}

export function mermaidView(plan: Plan): string[] {
  const lines = [...planLines(plan, ""), "classDef critical stroke-width:3px"];
  return ["flowchart LR", ...lines.map((line) => `  ${line}`)];
}
