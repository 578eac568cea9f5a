import { Client, Connection } from "@temporalio/client";
import { RumoError } from "../../model/diagnostic.js";
import { sha256 } from "../../model/digest.js";
import type { RunKey } from "../../store/store.js";
import type { TemporalSettings } from "./options.js";
import { type RunReference, WAKE_SIGNAL, WORKFLOW_TYPE } from "./protocol.js";

const DEADLINE_MS = 10_000;
/** gRPC's own pauses grow to two minutes, which would outlast most restarts of Temporal. */
const CHANNEL = { "grpc.max_reconnect_backoff_ms": 2000 };

/** Starts and signals runs' workflows. It connects when first used, so Temporal may be down when it is made. */
export class WorkflowClient {
  private readonly settings: TemporalSettings;
  private readonly connection: Connection;
  private readonly client: Client;

  constructor(settings: TemporalSettings) {
    const { address, tls, apiKey, namespace } = settings;
    this.settings = settings;
    this.connection = Connection.lazy({ address, tls, apiKey, channelArgs: CHANNEL });
    this.client = new Client({ connection: this.connection, namespace });
  }

  /** `share` is the tenant's weight in Temporal's own queue. */
  async wake({ tenant, runId }: RunKey, share: number): Promise<void> {
    const { address, namespace, taskQueue } = this.settings;
    const run: RunReference = { tenant, runId };
    try {
      await this.connection.withDeadline(Date.now() + DEADLINE_MS, () =>
        this.client.workflow.signalWithStart(WORKFLOW_TYPE, {
          workflowId: this.workflowIdOf(runId),
          taskQueue,
          args: [run],
          signal: WAKE_SIGNAL,
          signalArgs: [],
          priority: { fairnessKey: fairnessKeyOf(tenant), fairnessWeight: Math.min(Math.max(share, 0.001), 1000) },
        }),
      );
    } catch (error) {
      const where = `Temporal at ${address}, namespace "${namespace}"`;
      const message = `${where}, did not take the run (${causeOf(error)}). It is stored, and will be offered again.`;
      throw new RumoError("unavailable", "TEMPORAL_UNAVAILABLE", message);
    }
  }

  async isQueued({ runId }: RunKey): Promise<boolean> {
    const workflow = this.client.workflow.getHandle(this.workflowIdOf(runId));
    try {
      const { status, raw } = await this.connection.withDeadline(Date.now() + DEADLINE_MS, () => workflow.describe());
      return status.name === "RUNNING" && Boolean(raw.pendingWorkflowTask || raw.pendingActivities?.length);
    } catch {
      // There is no such workflow, or no answer. A needless signal does no harm.
      return false;
    }
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  private workflowIdOf(runId: string): string {
    return `${this.settings.taskQueue}/${runId}`;
  }
}

/** Temporal refuses a key of more than 64 bytes. */
function fairnessKeyOf(tenant: string): string {
  return sha256(tenant).slice(0, 16);
}

function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? error.cause.message : error.message;
}
