import { isWrite } from "../../model/capability.js";
import type { RunItem } from "../../model/run.js";
import type { SimulatedStep, Simulation } from "../../model/simulation.js";
import { count } from "../terminal/figures.js";
import { bullet, capped, section, table } from "../terminal/layout.js";
import { bold, cyan, dim, green, joined, magenta, red, type Text, yellow } from "../terminal/text.js";
import { planningView } from "./planning.js";
import type { Screen } from "./screen.js";
import { factsText, factsView, valueText } from "./value.js";

const MOST_STEPS_LISTED = 40;
const MOST_ITEMS_LISTED = 10;

const OUTCOMES: Readonly<Record<SimulatedStep["outcome"], Text>> = {
  read: green("read"),
  dryRun: cyan("dry run"),
  notCalled: dim("not called"),
  skipped: dim("skipped"),
  failed: red("failed"),
};

function verdictText({ verdict, roles }: Simulation): Text {
  switch (verdict) {
    case "WOULD_PROCEED":
      return green("Nothing known stands in the way.");
    case "WOULD_ASK":
      return yellow(`It would ask ${roles.length === 0 ? "a person" : roles.join(" and ")} first.`);
    case "WOULD_FAIL":
      return red("It would fail.");
    case "WOULD_NEED_REVIEW":
      return yellow("It would stop for review.");
    case "NO_PLAN":
      return red("It could not start.");
  }
}

function stepRow(step: SimulatedStep, screen: Screen): Text[] {
  const details = [
    isWrite(step) ? magenta(step.effect) : "",
    step.summary ?? "",
    step.resources?.join(", ") ?? "",
    isWrite(step) && step.input !== undefined ? factsText(step.input, screen) : "",
    step.result === undefined ? "" : valueText(step.result, screen),
  ];
  return [
    [step.capabilityId, step.item === undefined ? "" : dim(` #${step.item}`)],
    OUTCOMES[step.outcome],
    joined(details),
  ];
}

function stoppedItemsView({ items = [] }: Simulation, screen: Screen): Text[] {
  const stopped = items.filter(({ error }) => error !== undefined);
  if (stopped.length === 0) return [];
  const rowOf = ({ item, input, error }: RunItem): Text[] => [
    dim(`#${item}`),
    factsText(input, screen),
    error?.message ?? "",
  ];
  return [
    `${stopped.length} of ${count(items.length, "item")} would not reach their goal.`,
    ...capped(stopped, MOST_ITEMS_LISTED, (shown) => table(shown.map(rowOf))),
  ];
}

function outcomeView(simulation: Simulation, { width }: Screen): Text[] {
  const { error, impact, replans, supposed } = simulation;
  const reach = `Its writes would reach ${count(impact.records, "record")} in ${count(impact.systems, "system")}`;
  return [
    verdictText(simulation),
    ...(error === undefined ? [] : bullet(`${error.message} [${error.constraintId ?? error.code}]`, width, red("✗"))),
    ...(impact.records === 0 ? [] : [`${reach}; ${impact.irreversible} could not be undone.`]),
    ...(replans === 0 ? [] : [`It would need ${count(replans, "replan")}.`]),
    ...(supposed.length === 0 ? [] : [`Supposed, not read: ${supposed.join(", ")}.`]),
  ];
}

export function simulationView(simulation: Simulation, screen: Screen): Text[] {
  const steps = capped(simulation.steps, MOST_STEPS_LISTED, (shown) =>
    table(shown.map((step) => stepRow(step, screen))),
  );
  return [
    [bold(cyan(simulation.mode)), "  No write was sent, and nothing was stored."],
    "",
    ...planningView(simulation.planning, screen),
    ...section("Simulated steps", steps),
    ...section("Items", stoppedItemsView(simulation, screen)),
    ...section("Outputs", factsView(simulation.outputs, screen)),
    ...section("What would happen", outcomeView(simulation, screen)),
  ];
}
