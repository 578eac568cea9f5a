import type { Catalog } from "../../../model/catalog.js";
import type { ErrorClass } from "../../../model/failure.js";
import type { Artifact } from "../../releases/artifact.js";
import { type Detector, inTasks, type Observation } from "../detector.js";
import { goalFor } from "../goals.js";
import type { TaskView } from "../task-view.js";

const REMEDIES: Readonly<Record<ErrorClass, string>> = {
  AUTHORIZATION_ERROR: "Check its credentials, and whether it is offered to users who may not use it.",
  VALIDATION_ERROR: "Check its input before the call, and tell the user what is wrong.",
  RESOURCE_NOT_FOUND: "Look the resource up before the call.",
  CONFLICT: "Read the current state before the call.",
  STALE_VERSION: "Read the resource again just before the call.",
  BUSINESS_RULE: "Tell the user of the rule before the call.",
  NETWORK: "Check the connection to its service.",
  TIMEOUT: "Check its service's latency and its time-out.",
  SYSTEM_ERROR: "Report the fault to its service's owner.",
};

function observeCalls({ record: { operations }, intent }: TaskView, capabilityId: string): Observation {
  const failures = operations.filter((call) => call.capabilityId === capabilityId && call.status === "FAILED");
  const lastAt = operations.findLastIndex((call) => call.capabilityId === capabilityId);
  const gaveUp = operations[lastAt]?.status === "FAILED";
  const next = gaveUp ? operations.slice(lastAt + 1).find(({ status }) => status === "SUCCEEDED") : undefined;
  return {
    subject: capabilityId,
    signs: [...new Set(failures.map(({ errorClass }) => errorClass ?? "SYSTEM_ERROR"))],
    detail: next && intent && JSON.stringify([intent, next.capabilityId]),
  };
}

function preferenceFor(
  catalog: Catalog | undefined,
  failing: string,
  detail: string | undefined,
): Artifact | undefined {
  if (catalog === undefined || detail === undefined) return undefined;
  const [intent, capability] = JSON.parse(detail) as [string, string];
  const goal = goalFor(catalog, intent);
  const replaced = catalog.capabilities.get(failing)?.provides ?? [];
  const fact = catalog.capabilities.get(capability)?.provides.find((each) => replaced.includes(each));
  return goal === undefined || fact === undefined ? undefined : { kind: "preference", goal, fact, capability };
}

export const repeatedErrors: Detector = {
  name: "repeated-error",
  category: "ERROR",

  observe: (task) =>
    [...new Set(task.record.operations.map((call) => call.capabilityId))].map((id) => observeCalls(task, id)),
  advise(pattern, catalog) {
    const artifact = preferenceFor(catalog, pattern.subject, pattern.detail);
    const remedy = REMEDIES[pattern.sign as ErrorClass];
    return {
      problem: `${pattern.subject} failed with ${pattern.sign} ${inTasks(pattern)}.`,
      remedy:
        artifact?.kind === "preference"
          ? `${remedy} Meanwhile prefer ${artifact.capability}, which replaced it.`
          : remedy,
      resources: [pattern.subject],
      artifact,
    };
  },
};
