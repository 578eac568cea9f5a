import { Option } from "commander";
import type { Cli } from "../cli.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import type { CommonFlags } from "../flags/common.js";
import { portNumber, usageError } from "../flags/values.js";
import { showProgress } from "../progress.js";
import { dim } from "../terminal/text.js";
import { demoClosing, demoOpening, sceneView, servedView } from "../views/demo.js";

interface DemoFlags extends CommonFlags {
  serve?: boolean;
  port?: number;
}

async function serveUntilStopped(cli: Cli, port: number | undefined): Promise<number> {
  const { SERVED_NOTICE, serveDemo } = await import("../../demo/served.js");
  cli.output.note([dim("Running the demo's goals, to make a history.")]);
  const { server, links, close } = await serveDemo(port);
  const stopped = new Promise<void>((resolve) => cli.defer(() => close().finally(resolve)));
  const result = { notice: SERVED_NOTICE, url: server.url, links };
  cli.output.result(result, () => servedView(SERVED_NOTICE, links, cli.screen));
  await stopped;
  return EXIT.done;
}

export const demo: CommandDefinition<DemoFlags> = {
  name: "demo",
  summary: "watch a work permit be planned, confirmed, released and verified",
  options: [
    new Option("--serve", "serve the console over a history of the demo's runs, and print links that sign in"),
    new Option("--port <port>", "with --serve (default: any free one)").argParser(portNumber),
  ],
  async run(cli, { serve, port }) {
    if (serve) return serveUntilStopped(cli, port);
    if (port !== undefined) throw usageError("--port needs --serve.");
    const { output, screen } = cli;
    const { openStage } = await import("../../demo/stage.js");
    const { NOTICE, tellStory } = await import("../../demo/story.js");
    const stage = await openStage();
    cli.defer(() => stage.close());
    output.print(demoOpening(NOTICE, stage.system.url, screen));

    let progress = showProgress(output);
    stage.rumo.subscribe((event) => progress.add(event));
    cli.defer(() => progress.stop());
    const scenes = [];
    for await (const scene of tellStory(stage)) {
      progress.stop();
      cli.throwIfClosing();
      scenes.push(scene);
      output.print(sceneView(scene, scenes.length, screen));
      progress = showProgress(output);
    }
    progress.stop();
    output.result({ notice: NOTICE, scenes, releases: stage.system.releases }, () => demoClosing(screen));
    return EXIT.done;
  },
};
