import { randomUUID } from "node:crypto";
import { Client, Connection } from "@temporalio/client";
import { RumoError } from "../../model/diagnostic.js";
import { sha256 } from "../../model/digest.js";
import type { TemporalSettings } from "./options.js";
import { GROUP_WORKFLOW, RUN_WORKFLOW, type RunGroup, type RunReference, WAKE_SIGNAL } from "./protocol.js";

const DEADLINE_MS = 10_000;
/** gRPC's own pauses grow to two minutes, which would outlast most restarts of Temporal. */
const CHANNEL = { "grpc.max_reconnect_backoff_ms": 2000 };
/** Of `PendingActivityState`: no worker has it. */
const SCHEDULED = 1;

/** Starts and signals workflows. It connects when first used, so Temporal may be down when it is made. */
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
  async wake(group: RunGroup, share: number): Promise<string> {
    const { address, namespace } = this.settings;
    try {
      const started = await this.connection.withDeadline(Date.now() + DEADLINE_MS, () => this.start(group, share));
      return started.workflowId;
    } catch (error) {
      const where = `Temporal at ${address}, namespace "${namespace}"`;
      const message = `${where}, did not take the run (${causeOf(error)}). It is stored, and will be offered again.`;
      throw new RumoError("unavailable", "TEMPORAL_UNAVAILABLE", message);
    }
  }

  async isQueued(workflowId: string): Promise<boolean> {
    const workflow = this.client.workflow.getHandle(workflowId);
    try {
      const { status, raw } = await this.connection.withDeadline(Date.now() + DEADLINE_MS, () => workflow.describe());
      const hasTurn = raw.pendingActivities?.some(({ state }) => state === SCHEDULED);
      return status.name === "RUNNING" && Boolean(raw.pendingWorkflowTask || hasTurn);
    } catch {
      // There is no such workflow, or no answer. A needless signal does no harm.
      return false;
    }
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  private start(group: RunGroup, share: number): Promise<{ workflowId: string }> {
    const { taskQueue } = this.settings;
    const { tenant, runIds, roster } = group;
    const priority = { fairnessKey: fairnessKeyOf(tenant), fairnessWeight: Math.min(Math.max(share, 0.001), 1000) };
    const [runId] = runIds;
    if (runId === undefined || runIds.length > 1) {
      const workflowId = `${taskQueue}/group/${roster ?? randomUUID()}`;
      return this.client.workflow.start(GROUP_WORKFLOW, { workflowId, taskQueue, priority, args: [group] });
    }
    const run: RunReference = { tenant, runId };
    return this.client.workflow.signalWithStart(RUN_WORKFLOW, {
      workflowId: `${taskQueue}/${runId}`,
      taskQueue,
      priority,
      args: [run],
      signal: WAKE_SIGNAL,
      signalArgs: [],
    });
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
