import type { ErrorClass } from "../../model/failure.js";
import type { TaskEvent } from "../events/event.js";

/** One call of a capability. */
export interface OperationSnapshot {
  capabilityId: string;
  operationId?: string;
  domain?: string;
  /** Epoch milliseconds of its first event. */
  at: number;
  /** `STARTED`: no end was recorded. */
  status: "STARTED" | "SUCCEEDED" | "FAILED";
  durationMs?: number;
  /** It follows a failure of the same work. */
  retry: boolean;
  errorClass?: ErrorClass;
  agentId?: string;
  cost?: number;
}

/** Stands for the capability of a call that names none. */
export const UNNAMED = "(unnamed)";

export function domainOf(capabilityId: string): string | undefined {
  const dot = capabilityId.indexOf(".");
  return dot > 0 ? capabilityId.slice(0, dot) : undefined;
}

/** The calls in the order in which they began. An end is paired with its start by `operationId`, or else by capability. */
export function operationsOf(events: readonly TaskEvent[]): OperationSnapshot[] {
  const operations: OperationSnapshot[] = [];
  const open = new OpenCalls();
  const failing = new Set<string>();
  const begin = ({ capabilityId = UNNAMED, operationId, payload, at }: TaskEvent): OperationSnapshot => {
    const operation: OperationSnapshot = {
      capabilityId,
      operationId,
      domain: payload.domain ?? domainOf(capabilityId),
      at,
      status: "STARTED",
      durationMs: undefined,
      retry: payload.attempt === undefined ? failing.has(capabilityId) : payload.attempt > 1,
      errorClass: undefined,
      agentId: payload.agentId,
      cost: undefined,
    };
    operations.push(operation);
    return operation;
  };

  for (const event of events) {
    if (event.type === "EXECUTION_STARTED") open.add(begin(event));
    if (event.type !== "EXECUTION_SUCCEEDED" && event.type !== "EXECUTION_FAILED") continue;
    const started = open.startOf(event);
    const operation = started ?? begin(event);
    const isTimed = started !== undefined && event.payload.untimed !== true;
    operation.durationMs = event.durationMs ?? (isTimed ? event.at - started.at : undefined);
    operation.cost = event.payload.cost;
    if (event.type === "EXECUTION_FAILED") {
      operation.status = "FAILED";
      operation.errorClass = event.payload.errorClass;
      failing.add(operation.capabilityId);
    } else {
      operation.status = "SUCCEEDED";
      failing.delete(operation.capabilityId);
    }
  }
  return operations;
}

/** The calls that have begun and not ended. Of several that fit an end, it is the latest one's. */
class OpenCalls {
  private readonly byOperation = new Map<string | undefined, OperationSnapshot[]>();
  private readonly all: OperationSnapshot[] = [];

  add(start: OperationSnapshot): void {
    const same = this.byOperation.get(start.operationId) ?? [];
    this.byOperation.set(start.operationId, same);
    same.push(start);
    this.all.push(start);
  }

  startOf(end: TaskEvent): OperationSnapshot | undefined {
    return latestFitting(this.byOperation.get(end.operationId) ?? [], end) ?? latestFitting(this.all, end);
  }
}

/** Bounded, so that a task with very many calls that never end takes linear time. */
const LOOK_BACK = 200;

function agree(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined || a === b;
}

function latestFitting(starts: OperationSnapshot[], end: TaskEvent): OperationSnapshot | undefined {
  while (starts.length > 0 && starts.at(-1)?.status !== "STARTED") starts.pop();
  return starts
    .slice(-LOOK_BACK)
    .findLast(
      ({ status, operationId, capabilityId }) =>
        status === "STARTED" && agree(operationId, end.operationId) && agree(capabilityId, end.capabilityId),
    );
}
