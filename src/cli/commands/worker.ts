import { Option } from "commander";
import type { LogLevel } from "../../server/observe/log.js";
import { leaseMsFromEnvironment } from "../cli.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import type { CommonFlags } from "../flags/common.js";
import { TEMPORAL_OPTIONS, type TemporalFlags, temporalOf } from "../flags/temporal.js";
import { oneOf, usageError } from "../flags/values.js";
import { LOG_LEVELS } from "./serve.js";

export const worker: CommandDefinition<CommonFlags & TemporalFlags & { logLevel: LogLevel }> = {
  name: "worker",
  summary: "drive a cluster's runs, as Temporal hands them out",
  options: [
    ...TEMPORAL_OPTIONS,
    new Option("--log-level <level>", LOG_LEVELS.join(", ")).default("info").argParser(oneOf(LOG_LEVELS)),
  ],
  async run(cli, flags) {
    const temporal = temporalOf(flags);
    if (temporal === undefined) throw usageError("A worker needs --temporal HOST:PORT, such as localhost:7233.");
    const catalog = await cli.requireCatalog();
    const { createLog, reloadCatalog } = await import("../../server/index.js");
    const { startWorker } = await import("../../server/cluster/worker.js");
    const log = createLog(flags.logLevel);
    const started = await startWorker({ catalog, db: flags.db, leaseMs: leaseMsFromEnvironment(), temporal, log });
    const stopped = new Promise<void>((resolve) => cli.defer(() => started.close().finally(resolve)));
    // A refusal is logged where it happens.
    process.on("SIGHUP", () => reloadCatalog(started.service).catch(() => undefined));

    cli.output.result({ temporal: temporal.address }, () => [`Rumo is working for ${temporal.address}`]);
    await Promise.race([stopped, started.running.then(() => stopped)]);
    return EXIT.done;
  },
};
