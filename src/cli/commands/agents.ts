import { Argument, Option } from "commander";
import type { WorkerReport, WorkerSpec } from "../../model/worker.js";
import type { LineThresholds } from "../../worker-gates/line-budget.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import type { CommonFlags } from "../flags/common.js";
import { readDataFile } from "../flags/data-file.js";
import { wholeNumberFrom } from "../flags/values.js";
import { calibrationView, gateView, lineBudgetView, outcomeView } from "../views/worker-gates.js";

const specFile = (): Argument => new Argument("<file>", "a worker spec, in JSON or YAML");
const readSpec = (file: string): Promise<WorkerSpec> => readDataFile(file) as Promise<WorkerSpec>;

const readiness: CommandDefinition = {
  name: "agents readiness",
  summary: "report whether a worker is bounded enough to run",
  arguments: [specFile()],
  async run(cli, _flags, file: string) {
    const result = await (await cli.open("unread")).agents.readiness(await readSpec(file));
    cli.output.result(result, () => gateView(result));
    return EXIT.done;
  },
};

const plan: CommandDefinition = {
  name: "agents plan",
  summary: "report whether a slice is stated fully enough to decide on",
  arguments: [specFile()],
  async run(cli, _flags, file: string) {
    const result = await (await cli.open("optional")).agents.plan(await readSpec(file));
    cli.output.result(result, () => gateView(result));
    return EXIT.done;
  },
};

const register: CommandDefinition<CommonFlags & { apply?: boolean }> = {
  name: "agents register",
  summary: "show, or store, a worker's entry in the registry",
  arguments: [specFile()],
  options: [new Option("--apply", "store it")],
  async run(cli, { apply, tenant }, file: string) {
    const result = await (await cli.open("unread")).agents.register(await readSpec(file), { apply, tenant });
    cli.output.result(result, () => gateView(result));
    return EXIT.done;
  },
};

const outcome: CommandDefinition = {
  name: "agents outcome",
  summary: "compare what a worker touched with what it declared",
  arguments: [new Argument("<file>", "runId, touchedFiles, markers and outputBytes, in JSON or YAML")],
  async run(cli, { tenant }, file: string) {
    const report = (await readDataFile(file)) as WorkerReport;
    const result = await (await cli.open("unread")).agents.outcome(report, { tenant });
    cli.output.result(result, () => outcomeView(result));
    return EXIT.done;
  },
};

const calibrate: CommandDefinition = {
  name: "agents calibrate",
  summary: "score the catalog for governance, boundedness and observability",
  async run(cli, { tenant }) {
    const result = await (await cli.open("required")).agents.calibrate({ tenant });
    cli.output.result(result, () => calibrationView(result));
    return EXIT.done;
  },
};

const lineBudget: CommandDefinition<CommonFlags & Partial<LineThresholds>> = {
  name: "agents line-budget",
  summary: "report the files that are over a budget of lines",
  arguments: [new Argument("<path...>", "files and folders")],
  options: [
    new Option("--watch <lines>", "(default: 1000)").argParser(wholeNumberFrom(0)),
    new Option("--extract <lines>", "(default: 1400)").argParser(wholeNumberFrom(0)),
    new Option("--critical <lines>", "(default: 2000)").argParser(wholeNumberFrom(0)),
  ],
  async run(cli, { watch, extract, critical }, paths: string[]) {
    const result = await (await cli.open("unread")).agents.lineBudget(paths, { watch, extract, critical });
    cli.output.result(result, () => lineBudgetView(result));
    return EXIT.done;
  },
};

export const agentsCommands = [readiness, plan, register, outcome, calibrate, lineBudget];
