import type { ComparedPlans } from "../../demo/compared-plans.js";
import type { ServedDemo } from "../../demo/served.js";
import type { Scene } from "../../demo/story.js";
import { count, duration, figure } from "../terminal/figures.js";
import { bullet, headedTable, indent, table, wrap } from "../terminal/layout.js";
import { bold, cyan, dim, green, red, type Text, yellow } from "../terminal/text.js";
import { planTimeline } from "./plan.js";
import { planningView } from "./planning.js";
import { runView } from "./run.js";
import type { Screen } from "./screen.js";

const PROSE_WIDTH = 100;

function prose(text: string, { width }: Screen): string[] {
  return wrap(text, Math.min(width, PROSE_WIDTH));
}

export function demoOpening(notice: string, url: string, screen: Screen): Text[] {
  return [bold("Rumo: releasing a work permit"), "", ...prose(notice, screen), dim(`The safety system is at ${url}.`)];
}

/** A link has a line to itself, so that a terminal neither cuts nor wraps it. */
export function servedView(notice: string, links: ServedDemo["links"], screen: Screen): Text[] {
  const signIns = links.flatMap(({ user, url }) => ["", `Sign in as ${user}:`, cyan(url)]);
  return [bold("Rumo: the console"), "", ...prose(notice, screen), ...signIns, "", dim("Ctrl-C stops it.")];
}

export function demoClosing({ command }: Screen): Text[] {
  const next = [
    [cyan(command("demo", "--serve")), "see it in the web console"],
    [cyan(command("init")), "start a project of your own"],
    [cyan(command("--help")), "see every command"],
  ];
  return ["", bold("Next"), ...indent(table(next)), ""];
}

function comparedView({ plans, whyNotC }: ComparedPlans, { width }: Screen): Text[] {
  const scaleMs = Math.max(...plans.map(({ plan }) => plan.estimate.latencyMs));
  const timelines = plans.flatMap(({ name, approach, plan }) => [
    [bold(`Plan ${name}`), "  ", approach],
    ...indent(planTimeline(plan, width - 2, { scaleMs, bare: true })),
    "",
  ]);
  const rows = [
    ["Latency", ...plans.map(({ plan }) => duration(plan.estimate.latencyMs))],
    ["Confidence", ...plans.map(({ plan }) => figure(plan.estimate.confidence))],
    ["Cost", ...plans.map(({ plan }) => figure(plan.estimate.cost))],
    ["Risky steps", ...plans.map(({ plan }) => String(plan.steps.filter(({ risk }) => risk !== "LOW").length))],
    ["", ...plans.map(({ verdict }) => (verdict === "chosen" ? bold(green("✓ chosen")) : dim(verdict)))],
  ];
  const comparison = headedTable(["", ...plans.map(({ name }) => `Plan ${name}`)], rows);
  return [...timelines, ...indent(comparison), "", ...whyNotC.flatMap((reason) => bullet(reason, width))];
}

function releasesText(permitId: string, releases: number): Text {
  return [dim("The safety system has counted "), bold(count(releases, "release")), dim(` of ${permitId}.`)];
}

function bodyOf(scene: Scene, screen: Screen): Text[] {
  switch (scene.kind) {
    case "plan":
      return planningView(scene.planning, screen);
    case "comparison":
      return comparedView(scene, screen);
    case "refusal": {
      const refusal = bullet(`Refused: ${scene.error.message}`, screen.width, red("✗"));
      return [...refusal, releasesText(scene.permitId, scene.releases)];
    }
    case "run": {
      const repairs = scene.repairs.map(({ reason, removed, added }) =>
        yellow(`↻ After ${reason}, ${added.join(", ")} took the place of ${removed.join(", ")}.`),
      );
      return [...runView(scene.run, screen), "", ...repairs, releasesText(scene.permitId, scene.releases)];
    }
  }
}

export function sceneView(scene: Scene, number: number, screen: Screen): Text[] {
  const title = ` ${number}. ${scene.title} `;
  const rule = "━".repeat(Math.max(0, Math.min(screen.width, PROSE_WIDTH) - title.length - 2));
  const narration = prose(scene.narration, screen).map((line) => dim(line));
  return ["", [cyan("━━"), bold(title), cyan(rule)], ...narration, "", ...bodyOf(scene, screen)];
}
